import gzip
import json
from pathlib import Path

import pytest

from koan.serial import koan_from_json


@pytest.fixture(scope="session")
def reference_json():
    """400 posed koans, whose facts were worked out by a different program."""
    packed = Path(__file__).parents[1] / "data" / "reference-koans.json.gz"
    return json.loads(gzip.decompress(packed.read_bytes()))["koans"]


@pytest.fixture(scope="session")
def reference(reference_json):
    return [koan_from_json(each) for each in reference_json]
