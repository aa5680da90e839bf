"""A live preview on loopback of what would be public."""
