"""Keeps the stage in step with the canons.

One thread looks, reviews and renders. It answers a request only after a look at every file, begun
after the request came, has found them as the review did. So no answer rests on a file event.
"""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from kbpublic.base.errors import KbError
from kbpublic.canon.resolver import Canons, Request
from kbpublic.preview.answers import BuiltSite
from kbpublic.preview.edits import after_edits
from kbpublic.preview.events import Events
from kbpublic.preview.inputs import Inputs
from kbpublic.preview.stage import Stage
from kbpublic.session import Review

# Between looks that nothing asked for. Network drives and a container's mounts send no events.
_SHORTEST_PAUSE = 0.5
_LONGEST_PAUSE = 5.0
_PAUSE_PER_LOOK = 30
# A review's garbage holds git processes and their pipes, and a busy canon may never be idle.
_MOST_UNCOLLECTED = 20

# Reviews the canons that it is given, or else finds them afresh.
Reviewer = Callable[[Canons | None], Review]


@dataclass(frozen=True)
class Outcome:
    """There is a site only if `kbpublic build` would write one."""

    verdict: Review | KbError | OSError
    site: BuiltSite | None = None
    is_news: bool = False


def follow(
    request: Request,
    stage: Stage,
    review: Reviewer,
    starting: Callable[[set[str]], None],
    stopped: Callable[[], bool],
) -> Iterator[Outcome]:
    """Yields the first outcome and that of each change, whose paths `starting` is told first."""
    inputs = Inputs(request)
    due, uncollected = 0.0, 0
    known: Canons | None = None
    with closing(Events(inputs.concerns, stage.wake)) as events:
        while not stopped():
            is_idle = not stage.wake.wait(max(0, due - time.monotonic()))
            stage.wake.clear()
            changed = inputs.look_at(events.take())
            if not changed and (stage.admit() or time.monotonic() >= due):
                started = time.monotonic()
                changed = inputs.look()
                pause = _PAUSE_PER_LOOK * (time.monotonic() - started)
                due = time.monotonic() + min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            if changed:
                starting(changed)
                known = known and after_edits(known, changed)
                outcome, known = _settle(stage, review, known, inputs, events, stopped)
                yield outcome
                del outcome  # Else a whole review would be kept until the next one has ended.
                events.watch(inputs.to_watch())
                due, uncollected = time.monotonic() + _SHORTEST_PAUSE, uncollected + 1
            is_idle = not changed and not stage.answer_admitted() and is_idle
            if uncollected >= (1 if is_idle else _MOST_UNCOLLECTED):
                _collect_garbage()
                uncollected = 0


def _settle(
    stage: Stage,
    review: Reviewer,
    known: Canons | None,
    inputs: Inputs,
    events: Events,
    stopped: Callable[[], bool],
) -> tuple[Outcome, Canons | None]:
    """Reviews until the files have held still for a whole review, and shows the result.

    Also returns the canons, if their listing is that of the last look. That of `known` was so,
    and stays so until a look finds more than an edit.
    """
    is_repeat = False
    while not stopped():
        outcome = _build(stage, partial(review, known))
        verdict = outcome.verdict
        events.take()
        stage.admit()
        if inputs.look():
            is_repeat = False
        elif isinstance(verdict, Review) and (known or inputs.knows_all_of(verdict.canons)):
            # With no edit, it is a copy that lets the review's git processes go.
            return _shown(stage, outcome), after_edits(verdict.canons, ())
        elif is_repeat:
            return _shown(stage, outcome), None
        else:  # A file that came and went between the looks may be the cause.
            is_repeat = True
        known = None
    raise KeyboardInterrupt


def _shown(stage: Stage, outcome: Outcome) -> Outcome:
    is_news = stage.show(outcome.site)
    stage.answer_admitted()
    return Outcome(outcome.verdict, outcome.site, is_news)


def _build(stage: Stage, review: Callable[[], Review]) -> Outcome:
    try:
        verdict = review()
        if verdict.approved is None:
            return Outcome(verdict)
        site = stage.build(verdict.approved)
        verdict = verdict.with_findings(site.findings)
    except (KbError, OSError) as problem:
        return Outcome(problem)
    return Outcome(verdict, None if verdict.blocked else site)


def _collect_garbage() -> None:
    """What the first collection leaves is mostly libraries, which later ones need not search."""
    gc.collect()
    if not gc.get_freeze_count():
        gc.freeze()
