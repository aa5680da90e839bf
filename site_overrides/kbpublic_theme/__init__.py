"""A MkDocs theme that extends Material."""
