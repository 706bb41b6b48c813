import json
import re
from pathlib import Path

from koan.notation import koan_notation, parse_koan
from koan.serial import koan_from_json, koan_to_json

PAGE = Path(__file__).parents[2] / "docs/reference/koans.md"
TEXT = PAGE.read_text(encoding="utf-8")


def test_each_koan_in_the_table_is_written_as_the_product_writes_it():
    table = TEXT.split("| Koan | What it is |")[1].split("\n\n")[0]
    examples = re.findall(r"^\| `(.+?)` \|", table, re.MULTILINE)
    assert len(examples) == 12
    assert [koan_notation(parse_koan(example)) for example in examples] == examples


def test_the_json_example_is_complete():
    example = json.loads(TEXT.split("```json")[1].split("```")[0])
    assert koan_to_json(koan_from_json(example)) == example
