"""`org-retold`: compares meanings, with a local model."""
