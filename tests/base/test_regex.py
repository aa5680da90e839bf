"""A pattern compiles on first use, so a mistake in a rare one would otherwise wait for a user."""

import importlib
import pkgutil
import re

import kbpublic
from kbpublic.base.regex import regex


def test_every_constant_pattern_compiles():
    names = [each.name for each in pkgutil.walk_packages(kbpublic.__path__, "kbpublic.")]
    modules = [importlib.import_module(n) for n in names if not re.search("__main__|retold", n)]
    lazy = type(regex(""))
    patterns = [each for module in modules for each in vars(module).values() if type(each) is lazy]
    assert len(patterns) > 100
    assert all(pattern.groups >= 0 for pattern in patterns)
