"""Keys, tokens and passwords: Kingfisher's rules, and ours for what people write in notes."""

from kbpublic.guard.detectors.hit import Hit
from kbpublic.guard.detectors.secrets.kingfisher import known_keys, warm_up
from kbpublic.guard.detectors.secrets.labels import labelled_secrets
from kbpublic.guard.detectors.secrets.shapes import shaped_secrets

__all__ = ["find_secrets", "warm_up"]


def find_secrets(text: str) -> list[Hit]:
    """One hit for each secret, in reading order."""
    if not text.strip():
        return []
    ours = [*shaped_secrets(text), *labelled_secrets(text)]
    hits: list[Hit] = []
    # The sort is stable: where both find a secret, Kingfisher's more exact name wins.
    for hit in sorted([*known_keys(text), *ours], key=lambda hit: hit.start):
        if not hits or hit.start >= hits[-1].end:
            hits.append(hit)
    return hits
