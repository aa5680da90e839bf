"""Lets the owner read and search every root, withheld pages included."""
