"""Rules that take much work to judge, and a koan on which they do."""

LARGE = ", ".join(["r1", "b2", "g3", "y1", "r2", "b3"] * 5)


def naming(pieces):
    """A rule whose work grows as the size of a koan to the power of `pieces`."""
    names = "XYZUV"[:pieces]
    rule = f"the number of pieces that {' or '.join(f'touch {name}' for name in names)} is exactly 7"
    for name in reversed(names):
        rule = f"there is at least one piece {name} such that ({rule})"
    return rule
