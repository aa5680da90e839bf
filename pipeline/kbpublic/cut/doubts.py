"""What is doubtful about the place where a page ends, or about its marks."""

import re
from collections.abc import Iterator

from kbpublic.base.findings import Finding, warning
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.marker import MARKER, MARKER_NAME
from kbpublic.cut.text import Text

_MARKER_NAME = re.compile(MARKER_NAME, re.IGNORECASE)


def doubts(file: Candidate, above_marker: Text) -> Iterator[Finding]:
    text = above_marker.content
    for line in file.marks.too_low:
        message = (
            "A do-not-publish mark this far down withholds nothing. Move it to the top, put "
            "<!-- public-cut --> above the private part, or quote it."
        )
        yield warning("mark", file.root, file.path, message, line)
    comments = above_marker.scan.comments
    for start, end in comments:
        if _MARKER_NAME.search(text, start, end) and not MARKER.search(text, start, end):
            message = (
                "This comment is not a marker, and the text below it is published. To end the "
                "page here, write <!-- public-cut -->."
            )
            line = above_marker.line_at(start)
            yield warning("not-a-marker", file.root, file.path, message, line)
    if comments and not text.endswith("-->", *comments[-1]):
        message = "This comment is not closed, so the page ends here. Close it with -->."
        line = above_marker.line_at(comments[-1][0])
        yield warning("unclosed-comment", file.root, file.path, message, line)
    if file.marker is not None and _ends_in_code(text):
        message = (
            "The page ends at this marker, though it stands in a code block. Close the fence "
            "above it, or quote the marker in `backticks`."
        )
        line = above_marker.line_at(len(text))
        yield warning("marker-in-fence", file.root, file.path, message, line)


def _ends_in_code(text: str) -> bool:
    blocks = Text(text + "marker").scan.code_blocks
    return bool(blocks) and blocks[-1][1] > len(text)
