"""Keeps a list short on a page: a few items, a fold with more, and a count of the rest."""

from collections.abc import Mapping, Sequence

MAX_LISTED = 100


def folded_list(
    items: Sequence[str], unfolded: int, strings: Mapping[str, str], total: int | None = None
) -> str:
    """Lists HTML `items`. With `total`, the caller need make only the first `MAX_LISTED`."""
    total = total or len(items)
    # A fold that hides one line saves none.
    if total <= unfolded + 1:
        return _list(items)
    hidden = list(items[unfolded:MAX_LISTED])
    if total > MAX_LISTED:
        hidden.append(strings["not_listed"].format(count=total - MAX_LISTED))
    more = strings["more"].format(count=total - unfolded)
    return (
        f'{_list(items[:unfolded])}<details class="kb-fold"><summary>{more}</summary>'
        f"{_list(hidden)}</details>"
    )


def _list(items: Sequence[str]) -> str:
    return f"<ul><li>{'</li><li>'.join(items)}</li></ul>" if items else ""
