"""Decision records as HTML: shared by the site and the standalone MkDocs plugin."""
