"""What only the canons can tell before a slice goes to a mirror."""
