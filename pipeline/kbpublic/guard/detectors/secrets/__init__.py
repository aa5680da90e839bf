"""Keys, tokens and passwords: Kingfisher's rules, and ours for what people write in notes."""

from dataclasses import replace

from kbpublic.base.findings import Finding
from kbpublic.base.regex import regex
from kbpublic.guard.detectors.hit import Hit, with_hits
from kbpublic.guard.detectors.secrets.kingfisher import known_keys, warm_up
from kbpublic.guard.detectors.secrets.labels import labelled_secrets
from kbpublic.guard.detectors.secrets.shapes import shaped_secrets

__all__ = ["Secrets", "find_secrets", "warm_up", "without_secrets"]

# Whole keys are seldom shorter than 20 characters, and a JWT is none without its third part.
_LONGEST_SAMPLE = 19
_ELLIPSIS = regex(r" ?[\[(<]?(?:\.{3}|…)")


class Secrets:
    key = ""

    def find(self, text: str) -> list[Hit]:
        return find_secrets(text)


def find_secrets(text: str) -> list[Hit]:
    """One hit for each secret, in reading order."""
    if not text.strip():
        return []
    ours = [*shaped_secrets(text), *labelled_secrets(text)]
    hits: list[Hit] = []
    # The sort is stable: where both find a secret, Kingfisher's more exact name wins.
    for hit in sorted([*known_keys(text), *ours], key=lambda hit: hit.start):
        if not hits or hit.start >= hits[-1].end:
            hits.append(_as_sample(hit) if _is_cut_short(text, hit) else hit)
    return hits


def _is_cut_short(text: str, hit: Hit) -> bool:
    """A password can be that short and end a sentence, so only keys and tokens count."""
    stub = hit.passage.rstrip(".…")
    return (
        (len(stub) <= _LONGEST_SAMPLE or (stub.startswith("eyJ") and stub.count(".") < 2))
        and "password" not in hit.what
        and bool(_ELLIPSIS.match(text, hit.start + len(stub)))
    )


def _as_sample(hit: Hit) -> Hit:
    return replace(hit, what=f"what looks like the start of {hit.what}", doubtful=True)


def without_secrets(findings: list[Finding]) -> list[Finding]:
    """Hides secrets in messages: the cut's quote link targets, and a target can hold one."""
    holding = with_hits(Secrets(), (finding.message for finding in findings))
    hidden = {message: _hidden(message) for message in holding}
    return [replace(f, message=hidden[f.message]) if f.message in hidden else f for f in findings]


def _hidden(text: str) -> str:
    for hit in reversed(find_secrets(text)):
        text = f"{text[: hit.start]}***{text[hit.end :]}"
    return text
