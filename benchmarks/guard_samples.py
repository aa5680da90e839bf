"""Seeded samples of copies and of the owner's own changes. None is chosen with the guard's code.

Copies come from the organisation's own records, since its other pages are the owner's too. A page
or paragraph is left out only if the owner's canon holds it word for word. A paragraph is a block
between blank lines, outside code fences, so lists and tables count; a word is anything between
spaces that has a letter. Repeated text stays in: where the guard only warns, that is a miss.
"""

import posixpath
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

PROJECT = "knowledge/work/projects/cascade-ide/"

Pages = dict[str, str]
# None deletes the file.
Files = dict[str, str | None]
Edit = Callable[[str, str, Random], Files]

_FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
_FRONT_MATTER = re.compile(r"---\n.*?\n---\n", re.DOTALL)
_OTHER_WORDS = ("иначе", "пример", "обычно", "заметка", "сегодня", "other", "usually", "note")


@dataclass(frozen=True)
class Sample:
    name: str
    files: Files


@dataclass(frozen=True)
class Draw:
    population: int
    samples: list[Sample]


def copies(copy: Edit, theirs: Pages, own: Pages, size: int, chance: Random) -> Draw:
    owned = _squeezed(" ".join(own.values()))
    paths = [path for path, text in theirs.items() if _squeezed(text) not in owned]
    drawn = chance.sample(paths, min(size, len(paths)))
    return Draw(len(paths), [Sample(path, copy(path, theirs[path], chance)) for path in drawn])


def pasted_paragraphs(theirs: Pages, own: Pages, size: int, chance: Random) -> Draw:
    """Each goes into another page of the owner's, so that it is not a whole file."""
    owned = _squeezed(" ".join(own.values()))
    paragraphs = [
        (f"{path}, block {number}", block)
        for path, text in theirs.items()
        for number, block in enumerate(_FENCED.sub("", text).split("\n\n"), 1)
        if 40 <= sum(map(_is_word, block.split())) <= 60 and _squeezed(block) not in owned
    ]
    size = min(size, len(paragraphs), len(own))
    pairs = zip(chance.sample(paragraphs, size), chance.sample(list(own), size), strict=True)
    samples = [
        Sample(name, {host: f"{own[host]}\n\n{_with_a_tenth_changed(block, chance)}\n"})
        for (name, block), host in pairs
    ]
    return Draw(len(paragraphs), samples)


def own_changes(edits: Sequence[Edit], own: Pages, size: int, chance: Random) -> Draw:
    """The edits take turns over all the owner's pages, each of which the organisation holds too."""
    samples = []
    for number, path in enumerate(chance.sample(list(own), min(size, len(own)))):
        edit = edits[number % len(edits)]
        samples.append(Sample(f"{edit.__name__} {path}", edit(path, own[path], chance)))
    return Draw(len(own), samples)


def exact_copy(path: str, text: str, chance: Random) -> Files:
    return {path: text}


def renamed_copy(path: str, text: str, chance: Random) -> Files:
    return {f"knowledge/worlds/заметка {chance.getrandbits(48)}.md": text}


def reflowed_copy(path: str, text: str, chance: Random) -> Files:
    """Without emphasis and heading marks, so that it is never an equal file byte for byte."""
    return renamed_copy(path, _reflowed(re.sub(r"\*\*|^#+ ", "", text, flags=re.M), chance), chance)


def append(path: str, text: str, chance: Random) -> Files:
    return {path: f"{text}\n{' '.join(chance.choices(_OTHER_WORDS, k=30))}.\n"}


def reword(path: str, text: str, chance: Random) -> Files:
    head, body = _head_and_body(text)
    return {path: head + _with_a_tenth_changed(body, chance)}


def reflow(path: str, text: str, chance: Random) -> Files:
    head, body = _head_and_body(text)
    return {path: head + _reflowed(body, chance)}


def reorder(path: str, text: str, chance: Random) -> Files:
    head, body = _head_and_body(text)
    blocks = body.split("\n\n")
    return {path: head + "\n\n".join(chance.sample(blocks, len(blocks)))}


def shorten(path: str, text: str, chance: Random) -> Files:
    head, body = _head_and_body(text)
    return {path: head + "\n\n".join(b for b in body.split("\n\n") if chance.random() > 0.2)}


def rename(path: str, text: str, chance: Random) -> Files:
    return {path: None, f"{path.removesuffix('.md')} (новое).md": text}


def move(path: str, text: str, chance: Random) -> Files:
    folder, name = posixpath.split(path)
    return {path: None, f"{folder}/moved/{name}": text}


def move_and_reword(path: str, text: str, chance: Random) -> Files:
    return move(path, reword(path, text, chance)[path] or "", chance)


def split(path: str, text: str, chance: Random) -> Files:
    head, body = _head_and_body(text)
    blocks = body.split("\n\n")
    half = len(blocks) // 2
    second = f"{path.removesuffix('.md')}-part-2.md"
    return {path: head + "\n\n".join(blocks[:half]), second: head + "\n\n".join(blocks[half:])}


COPIES: dict[str, Edit] = {
    "exact copies": exact_copy,
    "renamed copies": renamed_copy,
    "reflowed copies": reflowed_copy,
}
OWN_CHANGES: dict[str, Sequence[Edit]] = {
    "own edits": (append, reword, reflow, reorder, shorten),
    "own moves and renames": (rename, move, move_and_reword, split),
}


def _head_and_body(text: str) -> tuple[str, str]:
    """Edits keep off front matter: breaking it is rightly an error."""
    head = _FRONT_MATTER.match(text)
    return (head[0], text[head.end() :]) if head else ("\n", text)


def _with_a_tenth_changed(text: str, chance: Random) -> str:
    parts = re.split(r"(\s+)", text)
    words = [at for at, part in enumerate(parts) if _is_word(part)]
    for at in chance.sample(words, round(len(words) / 10)):
        parts[at] = chance.choice([word for word in _OTHER_WORDS if word != parts[at]])
    return "".join(parts)


def _reflowed(text: str, chance: Random) -> str:
    width = chance.randint(40, 120)
    blocks = text.split("\n\n")
    return "\n\n".join(textwrap.fill(block, width, break_long_words=False) for block in blocks)


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token))


def _squeezed(text: str) -> str:
    return " ".join(text.split())
