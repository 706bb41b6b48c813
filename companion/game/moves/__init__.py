"""The moves. Each takes the game and gives the events of one step, or raises `IllegalMoveError`.

A move names what it acts on (this koan, this guess, this player's turn), so one from a stale page, or a second tap,
is refused and cannot land on something else.
"""
