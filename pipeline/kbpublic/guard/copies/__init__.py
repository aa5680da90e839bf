"""Finds text that was copied from an organisation or from a withheld page."""
