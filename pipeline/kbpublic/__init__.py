"""Publish the public part of private Markdown knowledge bases."""
