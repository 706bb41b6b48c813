"""What was once public stays so, and is in the manual."""

import pytest

from tests.docs.manual import Page
from tests.docs.reference import reference
from tests.docs.surface import broken, call_lines, promised, surface


def test_everything_that_was_promised_still_holds(app):
    assert len(promised()) > 500
    assert broken(promised(), surface(app)) == []


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        (lambda text, posed=True, *, seed=0, more=1: None, True),
        (lambda text, posed=True, more=1, *, seed=0: None, True),
        (lambda text="", posed=True, *, seed=0: None, True),
        (lambda words, posed=True, *, seed=0: None, False),
        (lambda text, more=1, posed=True, *, seed=0: None, False),
        (lambda text, posed, *, seed=0: None, False),
        (lambda text, posed=True, *, seed=0, more: None, False),
        (lambda text, posed=True: None, False),
    ],
)
def test_a_function_may_gain_only_optional_parameters(later, holds):
    earlier = set(call_lines("f", lambda text, posed=True, *, seed=0: None))
    assert (not broken(earlier, set(call_lines("f", later)))) is holds


def test_the_command_reference_is_the_commands_help():
    assert Page("docs/reference/commands.md").text == reference(), "Run: python -m tests.docs.refresh"
