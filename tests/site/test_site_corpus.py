"""The real knowledge base, from canon to site."""

import statistics

from site_checks import dead_links
from support import KBPUBLIC, run, shared, spawn, tree


def test_the_corpus_gives_a_whole_small_and_repeatable_site(tmp_path):
    corpus = shared("corpora/kb-public")
    result = run("build", "--canon", corpus, "--out", tmp_path / "first")
    assert result.code == 0, result.text
    site = tree(tmp_path / "first/site")

    sources = [name for name in tree(corpus / "knowledge") if name.endswith(".md")]
    places = {f"knowledge/{name}"[:-3].removesuffix("/README") + "/index.html" for name in sources}
    assert len(places) == 525
    assert places <= site.keys()
    assert dead_links(tmp_path / "first/site") == []
    assert statistics.median(len(site[place]) for place in places) < 20_000
    for folder in (tmp_path, corpus.resolve()):
        assert not any(str(folder).encode() in content for content in site.values())

    # Another process, so that no set is walked in the same order by luck.
    result = spawn(*KBPUBLIC, "build", "--canon", corpus, "--out", tmp_path / "second")
    assert result.code == 0, result.text
    assert tree(tmp_path / "second/site") == site
