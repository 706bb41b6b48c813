"""Typing a rule or a guess: the offers, the koan that tells them apart, the menus, and the caution."""

import pytest

from tests.web.devices import Device, Party

SLIP = "their has to be a yelow one"
NEVER = "it has a red piece and it has no red piece"


def read_back(device, path="", **body):
    return device.post(f"{device.api}/read-back{path}", body)


def test_a_slip_is_offered_once_the_typing_stops_and_is_never_taken_as_a_guess(app):
    party = Party.at(app)
    party.win_a_stone()
    assert read_back(party.first, text=SLIP, typing=True).json["readings"] == []
    offers = read_back(party.first, text=SLIP).json["readings"]
    assert offers[0] == "There is at least one yellow piece."
    refused = party.first.attempt("guess", text=SLIP)
    assert (refused.status_code, refused.json["readings"]) == (400, offers)
    party.first.do("guess", text=offers[0])


def test_a_read_back_with_letters_comes_with_a_plain_sentence(app):
    student = Party.at(app).first
    reply = read_back(student, text="two pieces point at each other").json
    assert " X " in reply["reading"]
    assert reply["plain"] == "At least 2 pieces point at each other."
    assert read_back(student, text="a red").json["plain"] is None


def test_offers_koan_and_menus_are_the_same_whatever_the_rule(app):
    def replies(rule):
        student = Party.at(app, rule).first
        offered = read_back(student, text="yelow ones")
        koan = read_back(student, "/koan", readings=offered.json["readings"])
        assert koan.json["drawing"].startswith("<svg") and {*koan.json["verdicts"]} == {True, False}
        return offered.data, koan.data, read_back(student, "/menus", text=SLIP).data

    assert replies("it has a red piece") == replies("it has no blue piece")


@pytest.mark.parametrize(
    ("settings", "readings", "question"),
    [
        ({}, ["exactly 2 smalls", "at least 2 smalls"], "Would this be white?"),
        ({"graphs": True, "pyramids": False}, ["exactly 2 circles", "at least 2 circles"], "Would this be true?"),
    ],
)
def test_the_koan_follows_some_offers_and_not_others(app, settings, readings, question):
    found = read_back(Device(app).open(**settings), "/koan", readings=readings).json
    assert (found["question"], found["verdicts"]) == (question, [False, True])


@pytest.mark.parametrize("readings", [[], ["a red"], ["a red"] * 4, ["a red", "zorp"], "a red", [1, 2]])
def test_only_two_or_three_rules_can_be_told_apart(app, readings):
    assert read_back(Device(app).open(), "/koan", readings=readings).status_code == 400


def test_a_guess_that_no_koan_follows_costs_no_stone_until_it_is_meant(app):
    party = Party.at(app)
    party.win_a_stone()
    assert "koan follows that" in read_back(party.first, text=NEVER, guess=True).json["caution"]
    assert read_back(party.first, text="it has a blue piece", guess=True).json["caution"] is None
    for refused in (party.first.attempt("guess", text=NEVER), party.master.attempt("guess", text="at least one piece")):
        assert refused.status_code == 409 and "cannot be the rule" in refused.json["error"]
    assert party.first.view()["seat"]["guess"] is None
    party.first.do("guess", text=NEVER, anyway=True)
