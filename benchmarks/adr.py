"""How many of the expected facts about decision records are read right, by corpus.

A fact is one field of one record, and is right only as a whole. The expected relations are those
that a record's own file declares, so each file is read beside records that declare nothing.
"""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.corpora import shared
from kbpublic.adr.folder import read_folder
from kbpublic.adr.log import DecisionLog
from kbpublic.adr.read import read_record

TARGET = 0.98


@dataclass
class Score:
    corpus: str
    facts: int = 0
    misses: list[str] = field(default_factory=list)
    invented: list[str] = field(default_factory=list)


def score(corpus: str, folder: Path, expected_file: Path) -> Score:
    pages, _ = read_folder(folder, None)
    declared = {path: read_record(path, text, folder.name) for path, text in pages.items()}
    silent = {path: replace(each, references=()) for path, each in declared.items() if each}
    expected = {facts.pop("file"): facts for facts in json.loads(expected_file.read_bytes())}
    result = Score(corpus)
    for path, facts in expected.items():
        record = declared.get(path)
        read = (
            DecisionLog({**silent, path: record}.values()).records[path].to_json() if record else {}
        )
        for name, value in facts.items():
            wanted = sorted(value) if isinstance(value, list) else value
            result.facts += 1
            if name not in read or read[name] != wanted:
                result.misses.append(f"{path}: {name} is {read.get(name)}, expected {wanted}")
            if name in ("supersedes", "superseded_by") and isinstance(got := read.get(name), list):
                result.invented += [f"{path}: {name} {each}" for each in got if each not in value]
    return result


def scores() -> list[Score]:
    corpora = shared("corpora")
    folders = {"kb-public": corpora / "kb-public" / "knowledge" / "adr"}
    return [
        score(file.stem, folders.get(file.stem, corpora / "adr" / file.stem), file)
        for file in sorted(shared("expected/adr").glob("*.json"))
    ]


def main() -> int:
    results = scores()
    total = Score("all", sum(each.facts for each in results))
    for each in results:
        total.misses += [f"{each.corpus}/{miss}" for miss in each.misses]
        total.invented += [f"{each.corpus}/{link}" for link in each.invented]
    print(f"{'corpus':<14}{'facts':>6}{'right':>7}{'score':>8}  invented supersessions")
    for each in (*results, total):
        right = each.facts - len(each.misses)
        share = right / each.facts
        print(f"{each.corpus:<14}{each.facts:>6}{right:>7}{share:>8.1%}  {len(each.invented)}")
    for miss in total.misses:
        print(f"miss: {miss}")
    return int(bool(total.invented) or len(total.misses) > (1 - TARGET) * total.facts)


if __name__ == "__main__":
    raise SystemExit(main())
