import pytest

from companion.failures import failures_logged

RULE = "it has a red piece"


def parse(rule):
    raise KeyError(rule)


def judge(rule):
    try:
        parse(rule)
    except KeyError as error:
        error.add_note(rule)
        raise RuntimeError(rule) from error


def test_a_failure_and_its_cause_are_logged_with_their_tracebacks_and_no_message(caplog):
    with failures_logged("Judging"):
        judge(RULE)
    for words in ("Judging failed with RuntimeError", "in judge", "KeyError", "in parse"):
        assert words in caplog.text
    assert RULE not in caplog.text
    assert [record.exc_info for record in caplog.records] == [None]


def test_an_interrupt_is_not_swallowed():
    with pytest.raises(KeyboardInterrupt), failures_logged("Judging"):
        raise KeyboardInterrupt
