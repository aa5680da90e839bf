"""Sizes past which input is refused rather than read."""

MEGABYTE = 1024 * 1024

MARKDOWN_BYTES = 10 * MEGABYTE
# What a page may weigh; `markdown/weight.py` counts the points.
PAGE_POINTS = 20_000_000
ATTACHMENT_BYTES = 100 * MEGABYTE
FRONT_MATTER_BYTES = 64 * 1024
FILES_PER_ROOT = 100_000
QUERY_CHARACTERS = 1000
