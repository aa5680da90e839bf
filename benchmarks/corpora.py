"""Where the corpora and their expected results are. They are other people's work, kept outside."""

import os
from pathlib import Path

_BESIDE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared"


def shared(name: str) -> Path:
    """`KBPUBLIC_SHARED` names the folder that holds `corpora/` and `expected/`."""
    path = Path(os.environ.get("KBPUBLIC_SHARED") or _BESIDE_CHECKOUT) / name
    if not path.exists():
        raise SystemExit(
            f"Skipped: {path} is absent. Set KBPUBLIC_SHARED; see docs/measurements.md."
        )
    return path
