"""One module for each subcommand of `zendo`, named as the command is."""
