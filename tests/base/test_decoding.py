"""Bytes to text: exactly for the cut, and as well as can be for comparing."""

import pytest

from guarding import PLAN, built, staged
from kbpublic.base.decoding import decode
from kbpublic.base.errors import UnreadableError
from kbpublic.base.reading import readable_text

ODD = ["", "Я", "┌─┬─┐\n└─┴─┘\n", "\x1b[0m\x07 §¤¶†‡\n", "# coding: cp1251\nПривет\n"]


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("named", [None, "cp1251"])
def test_unicode_is_never_read_as_something_else(saved_as, named):
    for text in ODD:
        data = text.replace("\n", "\r\n").encode(saved_as)
        assert decode(data, named) == readable_text("a.md", data, named) == text


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Я", "cp1251"),
        ("§¤¶†‡\x07", "Windows-1251"),
        (PLAN.upper(), "cp1251"),
        ("Їжак", "KOI8-U"),
        ("Le café est déjà prêt, et nous sommes à côté de la fenêtre. " * 20, "latin-1"),
    ],
    ids=range(5),
)
def test_the_named_encoding_is_read(text, named):
    data = text.encode(named)
    assert decode(data, named) == readable_text("a.md", data, named) == text


@pytest.mark.parametrize("named", [None, "cp1251"])
@pytest.mark.parametrize(
    "data",
    [
        "Один\nдва\n".encode() + "три\n".encode("cp1251"),
        "one\ntwo\n".encode("utf-8-sig") + b"\xe0",
        "one\ntwo\nthree".encode("utf-16")[:-1],
        b"one\ntwo\n\x98",
    ],
)
def test_damaged_text_is_refused_with_its_line(data, named):
    with pytest.raises(UnreadableError) as refusal:
        decode(data, named)
    assert refusal.value.line == 3


@pytest.mark.parametrize("settings", ["", 'legacy_encoding = "cp1251"'])
@pytest.mark.parametrize(
    "page",
    [
        *(PLAN.encode(name) for name in ("koi8-r", "cp866", "cp1251", "utf-16-le", "utf-16-be")),
        PLAN.encode() + b"\xff",
        PLAN.encode("cp1251") + " Иван".encode(),
    ],
    ids=range(7),
)
def test_a_copy_is_found_however_the_original_was_saved(canon, org, page, settings):
    org.write({"work/plan.md": page})
    canon.write({"public-kb.toml": settings}).commit().write({"a.md": PLAN})
    mount = ("--root", f"org={org.path}")
    assert staged(canon, *mount) == built(canon, *mount) == {"org-copy"}


def test_settings_in_the_encoding_they_name_may_have_any_line_ends(canon):
    settings = '# кодировка\rlegacy_encoding = "cp1251"\r'.encode("cp1251")
    canon.write({"public-kb.toml": settings, "a.md": "Я".encode("cp1251")}).cut()
    assert canon.slice()["a.md"] == "Я".encode()
