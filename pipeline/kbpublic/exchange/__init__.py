"""Moves pages between canons, the reviewed way."""
