"""How many copies the hook catches, and how many of the owner's edits it blocks.

The personal canon is the real corpus. The organisation's is a copy of it plus the cascade-ide
records under `knowledge/work/projects/`. The samples of one kind share one staged change, and each
is judged by the errors that `kbpublic check --staged` reports in its own files.

Then `benchmarks.simulation` runs. `--closer` measures the closer matching and `org-term` instead.
`--fingerprints` gives the hook those samples with the clone and then with a fingerprint file.
"""

import argparse
import json
import random
import secrets
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks import guard_edits
from benchmarks import guard_samples as samples
from benchmarks.canons import clean_environment, read_tree, write_tree
from benchmarks.corpora import shared
from benchmarks.guard_samples import PROJECT, Pages, Sample
from benchmarks.simulation import Simulation
from kbpublic.cut.text import Text
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.fingerprints import Fingerprint, fingerprint
from kbpublic.guard.copies.literals import number_of, possible_names
from kbpublic.guard.copies.matching import Copy, Exempt, find_copies

COPIES_TARGET = 0.99
PARAGRAPHS_TARGET = 0.95
TERMS_TARGET = 0.02


@dataclass(frozen=True)
class Score:
    """`target` is the least share that must be blocked, or None where nothing may be."""

    kind: str
    population: int
    blocked: list[str]
    passed: list[str]
    target: float | None

    @property
    def size(self) -> int:
        return len(self.blocked) + len(self.passed)

    @property
    def is_met(self) -> bool:
        if self.target is None:
            return self.size > 0 and not self.blocked
        return self.size > 0 and len(self.blocked) >= self.target * self.size


class SetUp:
    """The two canons, with a cache of their own and none of the user's settings."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._mine, self._team = folder / "mine", folder / "team"
        self._env = clean_environment()
        self._env.setdefault("KBPUBLIC_CACHE_DIR", str(folder / "cache"))
        corpus = read_tree(shared("corpora/kb-public"))
        records = read_tree(shared("corpora/adr/cascade-ide"), PROJECT)
        write_tree(self._mine, corpus)
        write_tree(self._team, corpus | records)
        self.own_pages, self.their_pages = _pages(corpus), _pages(records)
        self._git("init", "-q")
        self._git("add", "-A")
        self._git("-c", "user.name=Owner", "-c", "user.email=o@example.com", "commit", "-qm", "All")

    def errors_in_a_cut(self) -> list[dict[str, str]]:
        return self._errors("cut", "--out", str(self._folder / "dist"))

    def use_fingerprints(self) -> None:
        self._env["KBPUBLIC_KEY"] = secrets.token_hex(32)
        file = self._folder / "team.fingerprints"
        self._run("fingerprints", "--out", str(file))
        self._team = file

    def score(self, kind: str, drawn: samples.Draw, target: float | None) -> Score:
        for sample in drawn.samples:
            write_tree(self._mine, {path: _encoded(text) for path, text in sample.files.items()})
        self._git("add", "-A")
        errors = self._errors("check", "--staged")
        self._git("reset", "-q", "--hard")
        # Only `org-copy` catches a copy, but any rule stops the owner.
        paths = {error["path"] for error in errors if target is None or error["rule"] == "org-copy"}

        def is_blocked(sample: Sample) -> bool:
            return not paths.isdisjoint(sample.files)

        blocked = [sample.name for sample in drawn.samples if is_blocked(sample)]
        passed = [sample.name for sample in drawn.samples if not is_blocked(sample)]
        if target is None:
            touched = {path for sample in drawn.samples for path in sample.files}
            blocked += [f"{path}, which no sample touched" for path in paths - touched]
        return Score(kind, drawn.population, blocked, passed, target)

    def _errors(self, *command: str) -> list[dict[str, str]]:
        return [f for f in json.loads(self._run(*command))["findings"] if f["severity"] == "error"]

    def _run(self, *command: str) -> bytes:
        options = ("--json", "--root", f"org={self._team}")
        done = subprocess.run(
            [sys.executable, "-m", "kbpublic", *command, *options],
            cwd=self._mine,
            env=self._env,
            capture_output=True,
        )
        if done.returncode not in (0, 1) or not done.stdout:
            raise SystemExit(done.stderr.decode("utf-8", "replace"))
        return done.stdout

    def _git(self, *args: str) -> None:
        subprocess.run(["git", *args], cwd=self._mine, env=self._env, check=True)


def measure(set_up: SetUp, size: int, seed: int) -> list[Score]:
    own, theirs = set_up.own_pages, set_up.their_pages

    def chance(kind: str) -> random.Random:
        return random.Random(f"{seed} {kind}")

    scores = [
        set_up.score(kind, samples.copies(copy, theirs, own, size, chance(kind)), COPIES_TARGET)
        for kind, copy in samples.COPIES.items()
    ]
    kind = "edited paragraphs"
    pasted = samples.pasted_paragraphs(theirs, own, size, chance(kind))
    scores.append(set_up.score(kind, pasted, PARAGRAPHS_TARGET))
    for kind, edits in samples.OWN_CHANGES.items():
        scores.append(set_up.score(kind, samples.own_changes(edits, own, size, chance(kind)), None))
    return scores


def measure_closer(size: int, seed: int) -> int:
    """Runs the matcher alone, on the half of the records that no threshold was chosen on."""
    own = _pages(read_tree(shared("corpora/kb-public")))
    records = _pages(read_tree(shared("corpora/adr/cascade-ide"), PROJECT))
    ours, theirs = ({p: fingerprint(text) for p, text in side.items()} for side in (own, records))

    def copies(pages: Pages, seeded: dict[str, Fingerprint]) -> list[Copy]:
        files = {CheckedFile("mine", path, Text(text)): Exempt() for path, text in pages.items()}
        return find_copies(files, seeded | theirs, lambda _: False, seeded.values, closely=True)

    draws = _closer_draws(records, own, size, seed)
    texts = {
        f"{kind}: {sample.name}": "".join(filter(None, sample.files.values()))
        for kind, (drawn, _) in draws.items()
        for sample in drawn.samples
    }
    caught = {copy.file.path for copy in copies(texts, ours) if not copy.boilerplate}
    scores = []
    for kind, (drawn, target) in draws.items():
        blocked = [s.name for s in drawn.samples if f"{kind}: {s.name}" in caught]
        passed = [s.name for s in drawn.samples if s.name not in blocked]
        scores.append(Score(kind, drawn.population, blocked, passed, target))
    _print(scores)
    alarms = len(copies(own, {}))
    print(f"\nCopies of the records in the corpus's {len(own)} pages: {alarms}. Target: none.")
    names = {name for found in theirs.values() for name in found.names}
    used = [
        (place.rpartition(",")[0], names.intersection(map(number_of, possible_names(text))))
        for place, text in guard_edits.paragraphs(own)
    ]
    uses = Counter(name for _, held in used for name in held)
    alone = sum(any(uses[name] == 1 for name in held) for _, held in used)
    per_page = len({(page, name) for page, held in used for name in held})
    print(f"org-term, of {len(used)} paragraphs: {alone} if each were the only new one,")
    print(f"{per_page} warnings if all were new, and {sum(bool(h) for _, h in used)} have a name.")
    is_noisy = alarms or alone > TERMS_TARGET * len(used)
    return int(is_noisy or not all(score.is_met for score in scores))


def measure_fingerprints(size: int, seed: int) -> int:
    """A fingerprint file has no target, so only a miss with the clone fails."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        set_up = SetUp(Path(folder))
        draws = _closer_draws(set_up.their_pages, set_up.own_pages, size, seed)
        with_clone = [set_up.score(kind, *draw) for kind, draw in draws.items()]
        set_up.use_fingerprints()
        with_file = [set_up.score(kind, drawn, 0) for kind, (drawn, _) in draws.items()]
    for title, scores in (("the clone", with_clone), ("a fingerprint file", with_file)):
        print(f"\nWith {title}:")
        _print(scores)
    return int(not all(score.is_met for score in with_clone))


def _closer_draws(
    records: Pages, own: Pages, size: int, seed: int
) -> dict[str, tuple[samples.Draw, float]]:
    held_out, chance = guard_edits.half(records, 1), random.Random(seed)
    draws = {
        kind: (guard_edits.edited(change, held_out, own, size, chance), target)
        for kind, (change, target) in guard_edits.CHANGES.items()
    }
    return draws | {"code blocks": (guard_edits.code_blocks(held_out, own, size, chance), 0)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog=samples.__doc__)
    parser.add_argument("--samples", type=int, default=500, help="at most this many of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--commits", type=int, default=500, help="of the simulation")
    parser.add_argument("--closer", action="store_true", help="only the closer matching")
    parser.add_argument("--fingerprints", action="store_true", help="a clone beside such a file")
    arguments = parser.parse_args()
    if arguments.fingerprints:
        return measure_fingerprints(arguments.samples, arguments.seed)
    if arguments.closer:
        return measure_closer(arguments.samples, arguments.seed)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        set_up = SetUp(Path(folder))
        errors = set_up.errors_in_a_cut()
        scores = measure(set_up, arguments.samples, arguments.seed)
        (Path(folder) / "simulation").mkdir()
        tally = Simulation(Path(folder) / "simulation", arguments.seed).run(arguments.commits)
    print(f"Blocking findings in a cut of the untouched set-up: {len(errors)}\n")
    _print(scores)
    print(f"\nSimulation: {', '.join(f'{n} {step}' for step, n in tally.steps.most_common())}")
    print(f"Published: {tally.published}. Rightly blocked first: {tally.rightly_blocked}.")
    print(f"The owner's own text blocked: {tally.wrongly_blocked}. Target: none.")
    print(f"Organisation paragraphs in the mirror: {len(tally.leaked)}. Target: none.")
    return int(
        bool(errors or tally.wrongly_blocked or tally.leaked)
        or not all(score.is_met for score in scores)
    )


def _print(scores: list[Score]) -> None:
    print(f"{'Kind':<24}{'Drawn from':>11}{'Samples':>9}{'Blocked':>9}{'':>8}  Target")
    for score in scores:
        share = len(score.blocked) / max(score.size, 1)
        target = "none" if score.target is None else f"{score.target:.0%} or more"
        print(
            f"{score.kind:<24}{score.population:>11}{score.size:>9}{len(score.blocked):>9}"
            f"{share:>8.1%}  {target}{'' if score.is_met else '  MISSED'}"
        )
    for score in scores:
        for name in score.blocked if score.target is None else score.passed:
            verdict = "blocked" if score.target is None else "got through"
            print(f"{score.kind}: {verdict}: {name!a}", file=sys.stderr)


def _pages(files: dict[str, bytes]) -> Pages:
    return {
        path: content.decode("utf-8-sig").replace("\r\n", "\n")
        for path, content in files.items()
        if path.startswith("knowledge/") and path.endswith(".md")
    }


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode()


if __name__ == "__main__":
    sys.exit(main())
