"""Measures `org-retold`: python -m benchmarks.retold. The first run embeds for about 15 minutes.

Each set is split in two. The constants were chosen on the `tuning` part.
"""

import json
import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from benchmarks.corpora import shared
from kbpublic.guard.retold.encoder import Encoder
from kbpublic.guard.retold.index import Index
from kbpublic.guard.retold.model import download
from kbpublic.guard.retold.paragraphs import Paragraph, paragraphs

_CASES = Path(__file__).with_name("retold_cases")
_CORPUS_SAMPLE = 2400
_FOLDS = 4


def paragraphs_of(folder: Path) -> list[tuple[str, Paragraph]]:
    return [
        (file.relative_to(folder).as_posix(), paragraph)
        for file in sorted(folder.rglob("*.md"))
        for paragraph in paragraphs(file.read_text("utf-8-sig"))
    ]


def half_of(name: str) -> int:
    return zlib.crc32(name.encode()) % 2


def main() -> None:
    encoder, records = Encoder(download()), paragraphs_of(shared("corpora/adr/cascade-ide"))
    flagged: dict[str, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))

    def index_without(names: Collection[str]) -> Index:
        texts = {p.words: p.text for name, p in records if name not in names}
        return Index(encoder, [*texts.values()], lambda line: print(line, file=sys.stderr))

    def judge(index: Index, label: str, cases: Sequence[tuple[str, Paragraph]]) -> None:
        found = index.sources_of([paragraph.text for _, paragraph in cases])
        for (name, _), source in zip(cases, found, strict=True):
            flagged[label][half_of(name)].append(source is not None)

    def is_flagged(text: str) -> bool:
        found = index.sources_of([paragraph.text for paragraph in paragraphs(text)])
        return any(source is not None for source in found)

    index, seen = index_without(()), Counter[str]()
    for case in json.loads(shared("expected/retold.json").read_bytes()):
        label = f"retold.json: {case['kind']}"
        flagged[label][seen[label] % 2].append(is_flagged(case["text"]))
        seen[label] += 1
    for half, name in enumerate(("tuning.json", "held_out.json")):
        for case in json.loads((_CASES / name).read_bytes()):
            flagged[f"retold_cases: {case['kind']}"][half].append(is_flagged(case["text"]))

    translated = paragraphs_of(shared("corpora/translations"))
    translated = [(name, p) for name, p in translated if len(p.words) >= 30]
    judge(index, "translations", translated)
    names = sorted({name for name, _ in translated})
    for absent in (names[fold::_FOLDS] for fold in range(_FOLDS)):
        cases = [case for case in translated if case[0] in absent]
        judge(index_without(absent), "translations of absent records", cases)

    own = paragraphs_of(shared("corpora/kb-public"))
    tuning = set(random.Random(1).sample(range(len(own)), _CORPUS_SAMPLE))
    for n, source in enumerate(index.sources_of([paragraph.text for _, paragraph in own])):
        flagged["corpus"][n not in tuning].append(source is not None)

    print(f"| Flagged, against {len(records):,} paragraphs | Tuning | Held out |\n|---|--:|--:|")
    for label, halves in flagged.items():
        print(f"| {label} | {' | '.join(f'{sum(half)} of {len(half)}' for half in halves)} |")


if __name__ == "__main__":
    main()
