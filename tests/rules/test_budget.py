"""Judging stops when it has used its budget, and then gives no verdict at all."""

import json
from itertools import count

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.rules import Outcome, TooCostlyError, budget, parse_rule, review, settle
from companion.rules.budget import deadline, shared_budget
from companion.rules.solver.process import GaveUpError, solving
from koan.graphs import GRAPHS, Graph, Shape
from koan.notation import parse_koan
from koan.reading import Reading
from tests.rules.costly import LARGE, naming
from tests.rules.samples import no_hurry

KOAN = parse_koan(LARGE, posed=False)


@pytest.fixture
def small_budget(monkeypatch):
    """So that a test need not wait for the real one to run out."""
    monkeypatch.setattr(budget, "MAX_STEPS", 20_000)


def test_five_named_pieces_are_too_many_for_a_koan_of_30_and_not_for_one_of_6():
    rule = parse_rule(naming(5))
    assert not rule.holds(parse_koan("r1, r2, r3, b1, b2, b3", posed=False))
    assert not parse_rule(naming(3)).holds(KOAN)
    with pytest.raises(TooCostlyError, match="simplify it, or try a smaller koan"):
        rule.holds(KOAN)


@pytest.mark.usefixtures("small_budget")
def test_reasons_and_graphs_have_the_same_budget():
    with pytest.raises(TooCostlyError):
        parse_rule(naming(5)).explain(KOAN)
    ring = Graph((Shape.CIRCLE,) * 12, tuple((a, (a + step) % 12) for a in range(12) for step in (1, 2)))
    with pytest.raises(TooCostlyError):
        parse_rule("some path has more circles than squares, and every path has at least 2 nodes", GRAPHS).holds(ring)


def test_a_huge_number_is_not_factorised():
    with pytest.raises(TooCostlyError):
        parse_rule("(1999 times (1997 times (1993 times the number of pieces))) plus 2 is prime").holds(
            parse_koan("r1, r1, r1")
        )


def test_a_shared_budget_stops_costly_verdicts_and_never_ordinary_ones():
    costly, ordinary = parse_rule(naming(2)), parse_rule("a red touches a blue")
    with shared_budget(8_000):
        assert not costly.holds(KOAN)
        with pytest.raises(TooCostlyError):
            costly.holds(KOAN)
        assert not ordinary.holds(KOAN)
    assert not costly.holds(KOAN)


def test_a_deadline_stops_a_verdict_part_way():
    asked = count()
    with deadline(lambda: 3 - next(asked)), pytest.raises(TooCostlyError):
        parse_rule(naming(5)).holds(KOAN)
    assert next(asked) == 4


def test_the_solver_is_stopped_when_its_deadline_is_brought_forward():
    pigeons = [f"p{number}" for number in range(40)]
    script = "".join(f"(declare-const {p} Int)(assert (<= 1 {p} 39))" for p in pigeons)
    asked = count()
    with solving(lambda: 600.0 if next(asked) < 3 else 0.0) as solver, pytest.raises(GaveUpError):
        solver.load(f"{script}(assert (distinct {' '.join(pigeons)}))")
        solver.solve()


@pytest.mark.usefixtures("small_budget")
def test_a_guess_that_cannot_be_tried_on_the_table_is_undecided_unless_it_is_the_rule_itself():
    never, costly, table = parse_rule("a red and no red"), parse_rule(naming(5)), [Reading.certain(KOAN)]
    assert settle(never, costly, table, seconds_left=no_hurry).outcome is Outcome.UNDECIDED
    assert settle(costly, costly, table, seconds_left=no_hurry).outcome is Outcome.SAME


@pytest.mark.usefixtures("small_budget")
def test_a_rule_that_is_too_costly_on_small_koans_is_refused():
    assert "too much work" in review(parse_rule(naming(5)), seconds_left=no_hurry).refusal


@pytest.mark.usefixtures("small_budget")
def test_the_command_judges_the_other_rules_of_a_file(tmp_path):
    (tmp_path / "rules.txt").write_text(f"{naming(5)}\na red\n")
    arguments = ["judge", "--rules", str(tmp_path / "rules.txt"), LARGE]
    result = CliRunner().invoke(main, [*arguments, "--json"])
    costly, plain = json.loads(result.stdout)
    assert (result.exit_code, "verdicts" in costly, plain["verdicts"]) == (1, False, [True])
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1 and "too much work" in result.stdout and "white" in result.stdout
