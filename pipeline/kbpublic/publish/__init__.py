"""From a slice to a mirror, without loss."""
