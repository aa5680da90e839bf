"""Search: one definition of a term, the public index, and an SQLite index for the terminal."""
