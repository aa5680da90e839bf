"""Public side: a site from a slice."""
