extends: material
font: false
favicon: assets/kbpublic/favicon.svg
palette:
  scheme: default
  primary: custom
  accent: custom
