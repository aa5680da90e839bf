"""The promise: withheld text reaches no output, and changing it changes no byte of any.

Set KBPUBLIC_LEAK_SEEDS=200 for a longer search.
"""

import gzip
import io
import json
import os
import shutil
import zipfile
from urllib.parse import quote

import pytest

from leak_canons import CYRILLIC, EDITIONS, LATIN, Canons, Words, find_markers, markers_in
from support import Canon, tree

SEEDS = int(os.environ.get("KBPUBLIC_LEAK_SEEDS", "4"))


def replace_files(canon, files):
    for entry in canon.path.iterdir():
        if entry.name != ".git":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    canon.write(files)


def editions(tmp_path, seed, publish_org, *command):
    """Commit each edition over the last and run the command, into the same output folder."""
    mine, org = Canon(tmp_path / "mine"), Canon(tmp_path / "team")
    flags = ["--out", mine.out, "--root", f"org={org.path}"]
    flags += ["--publish-root", "org"] if publish_org else []
    for edition in EDITIONS:
        canons = Canons(seed, edition, publish_org)
        replace_files(mine, canons.mine)
        replace_files(org, canons.org)
        for name, target in canons.symlinks.items():
            mine.file(name).symlink_to(target)
        # Every commit has one date: `updated` is the promise's only exception.
        mine.commit(canons.commit_message)
        org.commit(canons.commit_message)
        result = mine.run(*command, *flags)
        assert result.code == 0, result.text

        output = tree(mine.out)
        reports = result.text.encode() + output.pop("report.json", b"")
        assert not located(canons.secret, find_markers({"a report": reports})), edition
        yield edition, canons, output


def located(words, found):
    return sorted(
        (place, found[marker]) for marker, place in words.places.items() if marker in found
    )


def missing(words, found):
    return sorted(place for marker, place in words.places.items() if marker not in found)


def under(prefix, output):
    return {name: content for name, content in output.items() if name.startswith(prefix)}


def check_promise(runs, parts):
    first = None
    for edition, canons, output in runs:
        public = under(parts, output)
        found = find_markers(public)
        assert located(canons.secret, found) + located(canons.names, found) == [], edition

        # The controls: a cut that published nothing, or a blind search, would fail here.
        for part in parts:
            arrived = find_markers(under(part, output))
            assert missing(canons.public, arrived) == [], part
            if part == "site/":
                assert located(canons.slice_only, arrived) == []
            else:
                assert missing(canons.slice_only, arrived) == [], part

        first = first or public
        changed = [name for name in first | public if first.get(name) != public.get(name)]
        assert changed == [], f"withheld text was {edition}"


@pytest.mark.parametrize("publish_org", [False, True], ids=["org mounted", "org published"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_slice_and_the_zip_hold_nothing_withheld(tmp_path, seed, publish_org):
    runs = editions(tmp_path, seed, publish_org, "cut", "--zip")
    check_promise(runs, ("public-kb/", "public-kb.zip"))


@pytest.mark.parametrize("publish_org", [False, True], ids=["org mounted", "org published"])
def test_the_site_holds_nothing_withheld(tmp_path, publish_org):
    runs = editions(tmp_path, f"site {SEEDS} {publish_org}", publish_org, "build")
    check_promise(runs, ("public-kb/", "site/"))


def zipped(name, text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text * 9)
    return buffer.getvalue()


DISGUISES = {
    "upper case": lambda text: text.upper().encode(),
    "stemmed": lambda text: text[:-3].encode(),
    "JSON": lambda text: json.dumps(text).encode(),
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)).encode(),
    "percent": lambda text: "".join(f"%{byte:02x}" for byte in text.encode()).encode(),
    "percent twice": lambda text: quote(quote(text)).encode(),
    "decimal entities": lambda text: "".join(f"&#{ord(char)};" for char in text).encode(),
    "escaped entities": lambda text: "".join(f"&amp;#x{ord(char):x};" for char in text).encode(),
    "UTF-16 LE": lambda text: b"x" + text.encode("utf-16-le"),
    "UTF-16 BE": lambda text: text.encode("utf-16-be"),
    "cp1251": lambda text: text.encode("cp1251"),
    "gzip": lambda text: gzip.compress(quote(text).encode() * 9),
    "zip member": lambda text: zipped("a", text),
    "zip name": lambda text: zipped(text, ""),
}


@pytest.mark.parametrize("letters", [LATIN, CYRILLIC], ids=["Latin", "Cyrillic"])
@pytest.mark.parametrize("disguise", DISGUISES)
def test_the_search_sees_through_every_encoding(disguise, letters):
    words = Words(disguise)
    assert markers_in(DISGUISES[disguise](words.marker("here", letters))) == set(words.places)
