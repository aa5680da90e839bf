"""One reading of Markdown for the cut and the site."""
