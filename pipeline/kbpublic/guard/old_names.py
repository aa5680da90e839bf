"""Drops the old names of pages that the detectors object to.

They block nothing: a rename is how an owner mends such a name, and history cannot be mended.
"""

from dataclasses import replace

from kbpublic.canon.resolver import Canons
from kbpublic.cut.model import Cut
from kbpublic.guard.detectors.deny_terms import DenyTerms
from kbpublic.guard.detectors.secrets import find_secrets


def with_clean_old_names(canons: Canons, result: Cut) -> Cut:
    denied = DenyTerms(canons.settings.deny_terms).find

    def is_clean(name: str) -> bool:
        return not denied(name) and not find_secrets(name)

    return replace(result, public=result.public.keeping_old_names(is_clean))
