"""The public slice and its manifest. Knows nothing of canons."""
