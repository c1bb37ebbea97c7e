"""The published corpora and networks, which lie beside the checkout and not in it."""

import json
from pathlib import Path

import pytest

RECORDS = Path(__file__).parents[2] / "shared" / "records"
needs_records = pytest.mark.skipif(
    not RECORDS.is_dir(), reason="the published records are not in ../shared/records"
)


def cases():
    """The networks of networks.json by name; none where the folder is absent."""
    if not RECORDS.is_dir():
        return {}
    return {case["name"]: case for case in json.loads((RECORDS / "networks.json").read_text())}
