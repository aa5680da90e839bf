"""After any change, the preview and a warm build equal a cold build byte for byte."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from kbpublic.base.cache import cache_folder
from previews import Preview
from random_edits import NAMES, changes, page, settle
from support import KBPUBLIC, spawn, tree

SEEDS = int(os.environ.get("KBPUBLIC_CACHE_SEEDS", "1"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_preview_and_a_warm_build_equal_a_cold_build(canon, org, tmp_path, seed):
    chance, root = random.Random(seed), f"--root=org={org.path}"
    canon.write({name: page(chance) for name in NAMES} | {"data.csv": "a,b\n"}).build(root)
    before = tree(canon.out / "site")
    ever, codes, changed = set(before), set(), 0
    with Preview(canon, root) as preview, ThreadPoolExecutor() as pool:
        assert preview.ready().file("index.html") == (200, before["index.html"])
        for step, kind in enumerate(changes(chance, canon, org)):
            if chance.random() < 0.8:
                settle(canon, org)
            out, cache = tmp_path / f"cold{step}", tmp_path / f"cache{step}"
            # The scanner's compiled rules owe nothing to a canon, and take most of a first run.
            shutil.copytree(cache_folder("secret-rules"), cache / "secret-rules")
            command = [*KBPUBLIC, "build", "--canon", canon.path, root, "--out", out, "--json"]
            running = pool.submit(spawn, *command, env={"KBPUBLIC_CACHE_DIR": str(cache)})
            # Asked at once, and in any order: no answer may be the old site's.
            served = {name: preview.file(name) for name in chance.sample(sorted(ever), len(ever))}
            warm, cold = canon.run("build", root, "--out", canon.out), running.result()
            assert (warm.code, warm.out) == (cold.code, cold.out), kind
            codes.add(cold.code)
            if cold.code:
                assert {status for status, _ in served.values()} == {503}, kind
                continue
            assert tree(canon.out) == tree(out), kind
            site = tree(out / "site")
            served |= {name: preview.file(name) for name in site.keys() - ever}
            ever |= site.keys()
            for name in ever:
                expected = (200, site[name]) if name in site else (404, site["404.html"])
                assert served[name] == expected, (kind, name)
            changed, before = changed + (site != before), site
    assert codes == {0, 1} and changed > 5
