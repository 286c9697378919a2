"""The `logitsheet` command: one thin module per subcommand."""
