"""Text that is nobody's secret, whoever had it first: starter pages, licences and templates."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources

from kbpublic.base.regex import regex
from kbpublic.guard.copies.fingerprints import Fingerprint, fingerprint
from kbpublic.guard.copies.organisation import Organisation

_TEMPLATE = regex(
    r"/[_.]?(?:templates?|шаблоны?)(?:/|[-_ ][^/]*$|\.\w+$)|[-_. ]template\.\w+$", re.I
)


def common_texts(org: Organisation) -> Iterator[Fingerprint]:
    yield from standard_texts()
    yield from org.public_texts(list(filter(_TEMPLATE.search, org.files))).values()


@cache
def standard_texts() -> list[Fingerprint]:
    from identify.vendor.licenses import LICENSES

    starter = (resources.files("kbpublic") / "starter" / "templates").iterdir()
    texts = [*(file.read_text("utf-8") for file in starter), *(text for _, text in LICENSES)]
    return list(map(fingerprint, texts))
