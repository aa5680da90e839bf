"""What is doubtful about the place where a page ends, or about its marks."""

import re
from collections.abc import Iterator

from kbpublic.base.findings import Finding, warning
from kbpublic.base.pure import recalled
from kbpublic.base.regex import regex
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.marker import EXACT_MARKER, MARKER, MARKER_NAME
from kbpublic.cut.text import Edit, Text
from kbpublic.markdown.front_comments import front_matter_comments

_MARKER_NAME = regex(MARKER_NAME, re.IGNORECASE)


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
    if file.marker is not None and not EXACT_MARKER.match(file.text, file.marker):
        message = (
            "The page ends here, because this looks like a marker. If it is one, write "
            "<!-- public-cut -->. If not, reword it or quote it in `backticks`."
        )
        yield warning("near-marker", file.root, file.path, message, file.marker_line)
    if file.marker is not None and _ends_in_code(text):
        message = (
            "The page ends at this marker, though it stands in a code block. Close the fence "
            "above it, or quote the marker in `backticks`."
        )
        line = above_marker.line_at(len(text))
        yield warning("marker-in-fence", file.root, file.path, message, line)


def without_hidden(file: Candidate, text: Text) -> tuple[Text, list[Finding]]:
    """The text that a reader sees, and the doubts about what went."""

    def remove() -> tuple[Text, list[Finding]]:
        findings: list[Finding] = []

        def edits(left: Text) -> list[Edit]:
            findings.extend(comment_doubts(file, left))
            return hidden_edits(left)

        return text.settled(edits), findings

    return recalled("without hidden text", (file.root, file.path, text), remove)


def comment_doubts(file: Candidate, text: Text) -> Iterator[Finding]:
    """Warns of text that is about to go, and that its writer may not have meant as a comment."""
    content = text.content
    if in_front_matter := front_matter_comments(content):
        for start, end in in_front_matter:
            if content[start - 1] != "\n" and content[start:end].lstrip()[1:2].strip():
                message = "From the # on, this line is a comment, and goes. Quote a value with a #."
                yield warning(
                    "doubtful-comment", file.root, file.path, message, text.line_at(start)
                )
        return
    doubtful = set(text.scan.doubtful)
    for start, end in text.scan.comments:
        line = text.line_at(start)
        if content.startswith("<!--", start) and not content.endswith("-->", start, end):
            message = "This comment is not closed, so the page ends here. Close it with -->."
            yield warning("unclosed-comment", file.root, file.path, message, line)
        elif start in doubtful:
            message = (
                f"The text from here to line {text.line_at(end - 1)} looks like a comment, and is "
                "not published. If it is one, write it as one plain <!-- comment -->. If not, put "
                "its signs in `backticks` or a fence."
            )
            yield warning("doubtful-comment", file.root, file.path, message, line)


def _ends_in_code(text: str) -> bool:
    blocks = Text(text + "marker").scan.code_blocks
    return bool(blocks) and blocks[-1][1] > len(text)
