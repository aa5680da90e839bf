import os

import pytest

from browser import chromium
from mirrors import Mirror
from support import Canon

# Whole corpora, kills, installs, long browser runs and 0.1.0. `make test-slow` runs these.
SLOW = (
    "base/test_cache.py",
    "base/test_interrupted.py",
    "guard/test_guard_corpus.py",
    "guard/test_simulation.py",
    "preview/test_equals_cold.py",
    "project/test_install.py",
    "project/test_limits.py",
    "publishing/test_publish_interrupted.py",
    "released/",
    "site/test_search_site.py",
    "site/test_site_access.py",
    "site/test_site_corpus.py",
    "starter/test_pre_commit_framework.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """No test sees the developer's canons, git settings or caches."""
    home = tmp_path_factory.mktemp("user")
    (home / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AGENT_NOTES_", "GIT_", "GITHUB_", "MAKE")):
                patch.delenv(name)
        # Else every command that a test starts compiles the source again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("KBPUBLIC_CACHE_DIR", str(home / "cache"))
        yield


@pytest.fixture
def canon(tmp_path):
    return Canon(tmp_path / "mine", {"index-page.md": "# Notes\n\nA public page.\n"})


@pytest.fixture
def org(tmp_path):
    return Canon(tmp_path / "team", {"handbook.md": "# Handbook\n\nHow the team works.\n"})


@pytest.fixture
def mirror(tmp_path, canon):
    canon.commit()
    return Mirror(tmp_path / "mirror.git")


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running
