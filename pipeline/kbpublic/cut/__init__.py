"""Private side: the rules that decide what may be public."""
