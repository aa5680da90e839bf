"""Which mirrors a command is about, and the canon's git settings for reaching them."""

from collections.abc import Sequence
from pathlib import Path

from kbpublic.base.git import Repo
from kbpublic.base.git.transfer import Settings
from kbpublic.canon.resolver import Canons
from kbpublic.publish.remotes import Remote, parse_remote, parse_remote_list

PUSH_FILE = "knowledge/public-kb.push"

# Not `http.extraHeader`: in CI that is the canon's token, and it would displace the mirror's.
_ACCESS = (
    r"^(credential\..*|core\.(sshcommand|askpass)|url\..*insteadof|http\.(.*\.)?(ssl.*|proxy))$"
)


def choose_remotes(canons: Canons, typed: Sequence[str]) -> list[Remote]:
    """--remote replaces the list, so that a trial never reaches the real mirror."""
    needs_list = not typed or any(not set(word) & set("/\\:") for word in typed)
    listed = _listed(canons) if needs_list else []
    chosen = [
        remote
        for word in typed
        for remote in [remote for remote in listed if remote.name == word]
        or [parse_remote(word, Path.cwd(), "--remote")]
    ]
    distinct: dict[str, Remote] = {}
    for remote in chosen or listed:
        distinct.setdefault(remote.identity, remote)
    return list(distinct.values())


def access_settings(canons: Canons) -> Settings:
    """Some people keep a key or a credential helper for one repository, or for one folder."""
    repo = Repo.holding(canons.primary.path)
    if repo is None:
        return ()
    # The empty helper clears the list, which would otherwise hold the global ones twice.
    return [("credential.helper", ""), *repo.settings(_ACCESS)]


def _listed(canons: Canons) -> list[Remote]:
    text = canons.primary.control_text(PUSH_FILE)
    return parse_remote_list(text or "", canons.primary.path, canons.primary.name_of(PUSH_FILE))
