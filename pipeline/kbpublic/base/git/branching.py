"""Commits to a new branch of a clone, and leaves its work tree, index and other refs alone."""

from collections.abc import Mapping

from kbpublic.base.files import temporary_folder
from kbpublic.base.git.repo import Repo
from kbpublic.base.git.runner import GitError

HEADS, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_PLAIN_INDEX = ("core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false")


class Branching(Repo):
    """Runs at the top of its repository."""

    def default_branch(self) -> tuple[str, str] | None:
        """The name and the commit that a pull request starts from. None before a first commit."""
        remote = self.ref_target(f"{_ORIGIN}HEAD")
        refs = [HEADS + remote.removeprefix(_ORIGIN), remote] if remote else []
        for ref in (*refs, f"{HEADS}main", f"{HEADS}master", self.ref_target("HEAD") or "HEAD"):
            if commit := self.commit_id(ref):
                return ref.removeprefix(HEADS).removeprefix("refs/remotes/"), commit
        return None

    def branch_names(self) -> set[str]:
        """Those of its remotes too."""
        local = self._text("for-each-ref", "--format=%(refname:lstrip=2)", HEADS)
        remote = self._text("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/")
        return {*local.split(), *remote.split()}

    def is_branch_name(self, name: str) -> bool:
        checked = self._text("check-ref-format", "--normalize", HEADS + name, ok=(0, 1))
        return checked == HEADS + name and not name.startswith("-") and name != "HEAD"

    def has_identity(self) -> bool:
        roles = ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")
        return all(self._text("var", role, ok=(0, 128)) for role in roles)

    def commit_to_new_branch(
        self, branch: str, parent: str, files: Mapping[str, bytes], message: str, when: int
    ) -> str | None:
        """Stores the files as `git add` would, through its filters. None if nothing changes."""
        modes = {item.name: item.mode for item in self.tree(parent)}
        rows = []
        for name, content in files.items():
            blob = self._text("hash-object", "-w", "--stdin", f"--path={name}", stdin=content)
            rows.append(f"{modes.get(name, '100644')} {blob}\t{name}\0")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{when} +0000")
        with temporary_folder() as folder:
            aside = Branching(self.folder, {"GIT_INDEX_FILE": str(folder / "index"), **dates})
            aside._options = [part for setting in _PLAIN_INDEX for part in ("-c", setting)]
            aside._run("read-tree", parent)
            listing = "".join(rows).encode("utf-8", "surrogateescape")
            aside._run("update-index", "-z", "--index-info", stdin=listing)
            tree = aside._text("write-tree")
            if tree == self._text("rev-parse", f"{parent}^{{tree}}"):
                return None
            commit = aside._text("commit-tree", tree, "-p", parent, stdin=message.encode())
        try:
            # With an empty old value, git refuses to move a branch that exists.
            self._run("update-ref", HEADS + branch, commit, "")
        except GitError as problem:
            raise GitError(f"{problem} Name another branch with --branch.") from None
        return commit
