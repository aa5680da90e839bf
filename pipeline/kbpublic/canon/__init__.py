"""Private side: finding canons and reading their files."""
