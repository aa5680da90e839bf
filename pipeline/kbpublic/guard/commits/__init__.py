"""Reads a change out of git: what is staged, or a range of commits."""
