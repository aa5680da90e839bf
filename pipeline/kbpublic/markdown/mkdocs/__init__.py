"""The Markdown of MkDocs with Material: Python-Markdown's extensions, as markdown-it rules."""
