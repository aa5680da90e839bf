"""What `kbpublic init` puts into a canon or a mirror."""
