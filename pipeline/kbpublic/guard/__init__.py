"""Private side: finds what must not leave in text that the cut would let through."""
