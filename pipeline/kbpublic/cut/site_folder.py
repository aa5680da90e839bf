"""Links and style sheets of a canon that has a `mkdocs.yml`."""

from collections.abc import Iterable

from kbpublic.base import css
from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, suffix
from kbpublic.canon.layout import MKDOCS_FILE
from kbpublic.cut.candidate import Candidate, Decision
from kbpublic.cut.embedded import picture_edits
from kbpublic.cut.exclusions import canon_page
from kbpublic.cut.overlay import Overlay
from kbpublic.cut.repoint import relative_href
from kbpublic.cut.rules import CONTENT_RULES, first_withholding
from kbpublic.cut.text import Text
from kbpublic.markdown.targets import PathSet, Target, local_target


def meant(file: Candidate, href: str) -> Target | None:
    """Where a link leads as its writer sees the folders, on disk or on the site."""
    layout = file.policy.root.source.layout
    target = local_target(file.name, href)
    if target is None or target.on_a_machine:
        return None
    path = layout.path(f"{target.path}/")
    if href.lstrip().startswith("/") and not path.startswith(KNOWLEDGE):
        if file.path.startswith(SITE_FOLDER):
            path = f"{SITE_FOLDER}{target.path}"
        elif not layout.is_usual:
            path = f"{KNOWLEDGE}{target.path}"
    path = path.rstrip("/")
    return Target(canon_page(file.policy.settings.project, path) or path, target.fragment)


def across_folders(file: Candidate, page: str, href: str) -> Target | None:
    """None for a link that the slice reads as its writer meant it."""
    target = meant(file, href)
    return None if target == local_target(page, href) else target


class DesignFiles:
    """The logo, the favicon, the style sheets, and the files that those ask for."""

    def __init__(self, paths: Iterable[str], overlay: Overlay, closed: Iterable[Candidate]) -> None:
        self.wanted: dict[Candidate, Decision] = {}
        self.sheets: list[Candidate] = []
        unread, closed = [(path, MKDOCS_FILE) for path in paths], set(closed)
        while unread:
            path, asker = unread.pop()
            for file in overlay.at(path):
                if file.is_page or file in closed or file in self.wanted:
                    continue
                self.wanted[file] = Decision("publish", "referenced", "the theme uses it", asker)
                if suffix(path) == ".css" and _may_ship(file, overlay):
                    self.sheets.append(file)
                    targets = (meant(file, address) for address, _ in css.addresses(file.text))
                    unread += [(target.path, file.path) for target in targets if target]


def clean_sheet(file: Candidate, attachments: PathSet) -> Text:
    def destination(address: str, is_sheet: bool) -> str | None:
        target = meant(file, address)
        path = target and attachments.file(target.path)
        if not target or not path or is_sheet != (suffix(path) == ".css"):
            return None
        return relative_href(file.public_path, Target(path, target.fragment))

    return Text(css.rewritten(file.text, destination)).settled(picture_edits)


def _may_ship(file: Candidate, overlay: Overlay) -> bool:
    """A sheet that is withheld asks for nothing."""
    try:
        is_text = isinstance(file.content, str)
    except UnreadableError:
        return False
    return is_text and not first_withholding(CONTENT_RULES, file) and not overlay.veto(file)
