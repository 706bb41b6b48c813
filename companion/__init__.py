"""The game companion: rules, the game, its log, the web pages and the command line."""
