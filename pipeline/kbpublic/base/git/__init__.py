"""Talks to git. No other package spells a git command."""

from kbpublic.base.git.addresses import repository_key, without_credentials
from kbpublic.base.git.repo import Repo, top_of
from kbpublic.base.git.runner import GitError, hook_environment

__all__ = [
    "GitError",
    "Repo",
    "hook_environment",
    "repository_key",
    "top_of",
    "without_credentials",
]
