"""Plumbing that knows no canon: errors, findings, paths, files, text, git and the cache."""
