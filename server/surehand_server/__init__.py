"""The front doors: the language server, the command line and the scoreboard."""
