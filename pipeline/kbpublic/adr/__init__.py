"""Decision records as people write them. Knows nothing of canons."""
