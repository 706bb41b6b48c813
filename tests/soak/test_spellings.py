"""Files that mean the same, however they were typed."""

import pytest

from companion.teaching.rosters import Listed, read_roster


@pytest.mark.parametrize("row", ["Ada,1,Owls", "Ada,1.,owls.", "Ada,\uff11,\uff4f\uff57\uff4c\uff53"])
def test_a_pupils_table_and_team(row):
    assert read_roster(f"Name,Table,Team\n{row}").pupils == (Listed("Ada", 1, "owls"),)
