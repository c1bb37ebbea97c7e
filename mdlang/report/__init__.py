"""The page that a run leaves."""

from mdlang.report.page import page_template, report_html
