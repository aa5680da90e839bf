"""Where a workflow installs kbpublic from.

The name alone is never used: a package of that name in a registry would be a stranger's.
"""

import json
import re
from importlib import metadata

from kbpublic.base.errors import KbError
from kbpublic.base.git import without_credentials

# No user name, query or quote: it is committed, inside a workflow expression.
_PUBLIC_URL = re.compile(
    r"(?P<git>git\+)?https://(?P<host>[\w.-]+)(?::\d+)?/(?P<path>[\w.~%+@/-]+)(?:#[\w.=&/-]+)?",
    re.ASCII,
)
_THIS_MACHINE = re.compile(r"localhost|127\.[\d.]+", re.IGNORECASE)
_ARCHIVES = (".whl", ".tar.gz", ".zip")


def given_source(value: str) -> str:
    source = _for_pip(value.strip())
    if source is None:
        raise KbError(
            "--source takes the https:// address of kbpublic's git repository or wheel, as in "
            "git+https://HOST/OWNER/REPOSITORY@COMMIT. It goes into a committed file, so it "
            "cannot be a package name or a local path, or hold a password or a `?` part."
        )
    return source


def installed_source() -> str | None:
    """What pip recorded about this copy, if another machine can install from it."""
    try:
        record = json.loads(metadata.distribution("kbpublic").read_text("direct_url.json") or "")
        url = without_credentials(record["url"])
        if "vcs_info" in record:
            url = f"{record['vcs_info']['vcs']}+{url}@{record['vcs_info']['commit_id']}"
        elif not url.endswith(_ARCHIVES):
            return None
        if "subdirectory" in record:
            url += f"#subdirectory={record['subdirectory']}"
    except (metadata.PackageNotFoundError, ValueError, KeyError, TypeError):
        return None
    return _for_pip(url)


def _for_pip(url: str) -> str | None:
    parts = _PUBLIC_URL.fullmatch(url)
    if parts is None or _THIS_MACHINE.fullmatch(parts["host"]):
        return None
    return url if parts["git"] or parts["path"].endswith(_ARCHIVES) else f"git+{url}"
