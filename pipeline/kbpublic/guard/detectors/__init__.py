"""Finds secrets, machine paths, denied terms and withheld names in a text."""
