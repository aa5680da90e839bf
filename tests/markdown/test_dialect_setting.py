from support import Canon


def test_each_root_is_read_in_its_own_dialect_and_the_default_goes_unsaid(tmp_path):
    other = Canon(tmp_path / "other", {"plain.md": "# Plain\n"})
    settings = 'dialect = "Obsidian"\npublish_roots = ["other"]\n'
    canon = Canon(tmp_path / "vault", {"public-kb.toml": settings, "note.md": "# Note\n"})
    canon.cut("--root", f"other={other.path}")
    files = canon.manifest()["files"]
    assert files["knowledge/note.md"]["dialect"] == "obsidian"
    assert list(files["knowledge/plain.md"]) == ["sha256", "roots", "updated"]


def test_an_unknown_dialect_is_refused_with_the_known_ones(tmp_path):
    canon = Canon(tmp_path / "vault", {"public-kb.toml": 'dialect = "roam"\n', "a.md": "# A\n"})
    result = canon.cut(code=2)
    assert "public-kb.toml" in result.text
    assert "obsidian" in result.text
