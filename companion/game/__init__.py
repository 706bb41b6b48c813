"""The game: events, the state that they fold into, the moves that make them, and what each role may see.

Nothing here touches a camera, a database, a clock or the web. A move is a function from the state to events; it
raises `IllegalMoveError` and changes nothing. `History` folds the events, and undoes them.
"""
