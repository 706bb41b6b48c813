from dataclasses import FrozenInstanceError

import pytest

from companion.service.fields import Name, Number, OptionalText, RequestBody, Texts, structure
from koan.errors import InputError
from koan.words import Stone


class Example(RequestBody):
    name: Name
    stone: Stone
    note: OptionalText = None
    count: Number | None = None
    seats: Texts = ()
    sure: bool = True


FIT = {"name": " Ana ", "stone": "white"}


def test_null_and_blank_count_as_left_out_and_unknown_fields_are_passed_over():
    asked = structure(Example, FIT | {"note": " ", "sure": None, "count": 0, "other": 1})
    assert asked == Example(name="Ana", stone=Stone.WHITE, count=0)
    with pytest.raises(FrozenInstanceError):
        asked.name = "Ben"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": None}, "Fill in the name."),
        ({"name": 3}, "Give the name as text."),
        ({"name": "{}" * 21}, "Shorten the name to 40 characters or fewer."),
        ({"stone": None}, "Choose the stone: white or black."),
        ({"stone": ["white"]}, "Choose the stone: white or black."),
        ({"count": True}, "Make count a whole number from 0 to 1,000,000,000."),
        ({"count": "3"}, "Make count a whole number from 0 to 1,000,000,000."),
        ({"seats": "ab"}, "Give seats as a list of texts."),
        ({"sure": "false"}, "Make sure either true or false."),
    ],
)
def test_an_unfit_value_is_never_converted_and_its_error_names_the_field_and_the_remedy(change, message):
    with pytest.raises(InputError) as refusal:
        structure(Example, FIT | change)
    assert str(refusal.value) == message
