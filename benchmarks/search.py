"""Where the right page ranks, in the terminal and in Chromium, and what the browser downloads.

Both sets of queries are model-labelled. Those in `body_queries.json` were each written from a
passage of a randomly drawn page, and only that page counts as right.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.browser import SearchBox, chromium
from benchmarks.corpora import shared

TOP_FIVE_TARGET = 0.95
MRR_TARGET = 0.85
DOWNLOAD_TARGET = 80_000


@dataclass(frozen=True)
class Query:
    text: str
    expected: list[str]


@dataclass(frozen=True)
class Score:
    top_five: int
    count: int
    mrr: float

    @property
    def is_met(self) -> bool:
        return self.top_five >= TOP_FIVE_TARGET * self.count and self.mrr >= MRR_TARGET

    def __str__(self) -> str:
        return f"{self.top_five} of {self.count} in the top five, MRR {self.mrr:.3f}"


def read_queries(file: Path) -> list[Query]:
    return [Query(row["query"], row["expected"]) for row in json.loads(file.read_bytes())]


def score(queries: Sequence[Query], answers: Sequence[Sequence[str]]) -> Score:
    ranks = [
        next((rank for rank, path in enumerate(paths, 1) if path in query.expected), None)
        for query, paths in zip(queries, answers, strict=True)
    ]
    top_five = sum(rank is not None and rank <= 5 for rank in ranks)
    return Score(top_five, len(ranks), sum(1 / rank for rank in ranks if rank) / len(ranks))


def in_browser(
    browser: Browser, site: Path, queries: Sequence[Query]
) -> tuple[list[list[str]], list[int]]:
    """The paths that each query finds, and the bytes that it costs."""
    documents = json.loads((site / "search/documents.json").read_bytes())["documents"]
    paths = {document["url"]: document["path"] for document in documents}
    with browser.new_page() as page:
        box = SearchBox(page, site)
        found = [box.search(query.text) for query in queries]
    return [[paths[url] for url in one.urls] for one in found], [one.download for one in found]


def main() -> int:
    canon = str(shared("corpora/kb-public"))
    sets = {
        "Reference queries": read_queries(shared("expected/queries.json")),
        "Queries from the pages' bodies": read_queries(
            Path(__file__).with_name("body_queries.json")
        ),
    }
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        env = {k: v for k, v in os.environ.items() if not k.startswith("AGENT_NOTES_")}
        env["KBPUBLIC_CACHE_DIR"] = str(Path(scratch, "cache"))

        def kbpublic(*args: str) -> bytes:
            command = [sys.executable, "-m", "kbpublic", *args, "--canon", canon, "--json"]
            return subprocess.run(command, env=env, check=True, capture_output=True).stdout

        kbpublic("build", "--out", str(Path(scratch, "dist")))
        for name, queries in sets.items():
            answers = [json.loads(kbpublic("search", q.text, "--detail=full")) for q in queries]
            terminal = score(queries, [[r["path"] for r in a["results"]] for a in answers])
            with chromium() as program:
                found, downloads = in_browser(program, Path(scratch, "dist", "site"), queries)
            browser = score(queries, found)
            print(f"{name}\n  terminal  {terminal}\n  Chromium  {browser}")
            median, most = statistics.median(downloads) / 1000, max(downloads) / 1000
            print(f"  download  {median:.0f} KB at the median, {most:.0f} KB at most")
            verdicts.append(terminal.is_met and browser.is_met and most * 1000 <= DOWNLOAD_TARGET)
    # The targets are set for the reference queries.
    return 0 if verdicts[0] else 1


if __name__ == "__main__":
    sys.exit(main())
