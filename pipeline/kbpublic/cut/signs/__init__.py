"""Finds signs that a writer means "private", where no clear mark or flag says so."""
