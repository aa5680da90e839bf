# After `make public`, `mkdocs serve` and `mkdocs build` give the same site from the slice.
INHERIT: plugins/kbpublic_mkdocs/base.yml
docs_dir: dist/public-kb
site_dir: dist/site
