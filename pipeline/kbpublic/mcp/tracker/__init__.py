"""Issues from GitHub or Gitea, read-only and in one shape. Knows nothing of canons."""
