"""Clones that lack LFS files or submodules."""

import io

import pytest
from PIL import Image

from mirrors import publish, stops
from support import Canon, spawn

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 70\n"
LOCAL = ("-c", "protocol.file.allow=always")


def test_lfs_pointers_stop_a_publish(canon, mirror):
    picture = io.BytesIO()
    Image.new("RGB", (1, 1)).save(picture, "PNG")
    canon.write({"a.md": "# A\n\n![](a.png)\n", "a.png": picture.getvalue()})
    canon.write({"unused.png": POINTER, "personal/b.png": POINTER, "lfs.md": f"# LFS\n\n{POINTER}"})
    publish(canon.commit(), mirror)
    canon.write(dict.fromkeys(("a.png", "b.md", "public-kb.ignore"), POINTER)).commit()
    report = publish(canon, mirror, "--allow-dirty", "--overwrite", code=1)
    assert stops(report) == {
        "lfs": [f"knowledge/{n}" for n in ("a.png", "b.md", "public-kb.ignore")]
    }
    assert "git lfs pull" in report["stops"][0]["message"]
    assert mirror.commits() == 1


@pytest.mark.parametrize("depth", [0, 1])
def test_an_empty_submodule_stops_a_publish(canon, mirror, org, tmp_path, depth):
    inner = Canon(tmp_path / "inner", {"deep.md": "# Deep\n"}).commit()
    org.git(*LOCAL, "submodule", "add", inner.path, "inner")
    for place in ("knowledge/team", "knowledge/personal/team", "vendor/team"):
        canon.git(*LOCAL, "submodule", "add", org.commit().path, place)
    spawn("git", "clone", canon.commit().path, tmp_path / "clone")
    clone = Canon(tmp_path / "clone")
    if depth:
        clone.git(*LOCAL, "submodule", "update", "--init")
    empty = "knowledge/team" + "/inner" * depth
    assert stops(publish(clone, mirror, code=1)) == {"submodule": [empty]}
    assert not mirror.refs()
    clone.git(*LOCAL, "submodule", "update", "--init", "--recursive", "knowledge/team")
    publish(clone, mirror)
    assert "knowledge/team/inner/knowledge/deep.md" in mirror.files()
