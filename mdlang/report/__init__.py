"""The page that a run leaves."""

from mdlang.report.page import report_html
