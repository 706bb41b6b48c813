"""What the master and a forum are shown of a game. `companion.game.public` has what everyone is shown."""
