"""What a seat, the master and a forum are shown. `companion.game.public` has what everyone is shown."""
