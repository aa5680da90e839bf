"""The command line: the only code that sees both sides of the wall."""
