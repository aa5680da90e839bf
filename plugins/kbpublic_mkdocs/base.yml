# What every kbpublic site shares. The name, address and language come from the slice's manifest.
site_name: kbpublic
theme:
  name: kbpublic
plugins:
  - kbpublic
