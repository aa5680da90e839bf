"""Lists the pages whose text leads to each page, as "Linked from"."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from kbpublic.site.folding import MAX_LISTED, folded_list
from kbpublic.site.links import Linker
from kbpublic.site.navigation import short
from kbpublic.site.raw_html import escape
from kbpublic.site.tree import Node, Tree

_UNFOLDED = 10
_LONGEST_TITLE = 100
_LABEL = ' <span class="kb-root">{}</span>'


class Backlinks:
    def __init__(self, tree: Tree, linker: Linker, strings: Mapping[str, str]) -> None:
        self._tree = tree
        self._strings = strings
        self._sources: dict[Node, list[Node]] = defaultdict(list)
        for source, targets in linker.targets.items():
            for target in targets:
                if target is not source:
                    self._sources[target].append(source)

    def html(self, page: Node) -> str:
        sources = self._sources.get(page, [])
        titles = Counter(source.title for source in sources[:MAX_LISTED])
        items = [
            f'<a href="{page.to_top}{source.url}">'
            f"{escape(short(source.title, _LONGEST_TITLE) or self._strings['home'])}</a>"
            + (f" <small>{escape(source.place)}</small>" if titles[source.title] > 1 else "")
            + "".join(_LABEL.format(escape(root)) for root in self._tree.labels(source))
            for source in sources[:MAX_LISTED]
        ]
        return folded_list(items, _UNFOLDED, self._strings, len(sources))
