"""Takes an approved slice to the mirrors, and keeps the record of it. Sees both sides."""
