"""Reads issues from GitHub or Gitea in one shape. No error repeats an address or a token."""
