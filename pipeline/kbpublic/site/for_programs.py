"""Makes the files for programs: the search index, a list of the pages, and their Markdown."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import quote

from kbpublic.adr.model import Record
from kbpublic.base.paths import fold, folders_above
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex
from kbpublic.base.workers import Task
from kbpublic.search.page_index import PageIndex
from kbpublic.search.static_index import IndexedPage, index_files
from kbpublic.site.addresses import DOCUMENTS_FILE, LLMS_FILE
from kbpublic.site.languages import Languages
from kbpublic.site.strings import strings_for
from kbpublic.site.tree import Node, Tree
from kbpublic.slice.model import SiteSettings, Slice

DOCUMENTS_FORMAT = 1

_SEARCH_STRINGS = regex("root$|search_|status_")
_MARKUP = regex(r"[\\\[\]<>`*]")


def files_for_programs(
    public: Slice,
    settings: SiteSettings,
    strings: Mapping[str, str],
    tree: Tree,
    records: Mapping[str, Record],
    markdown: Mapping[str, str],
) -> dict[str, bytes]:
    """Makes the files, by their place in the site. `markdown`: that of each page's Markdown."""
    pages = dict(sorted(tree.pages.items()))
    files, listed = {}, []
    for path, node in pages.items():
        assert node.document
        status = records[path].standing if path in records else None
        text = node.document.markdown
        files[markdown[path]] = public.files[path].content if text is None else text.encode()
        listed.append(
            {
                "path": path,
                "url": node.url,
                "markdown": quote(markdown[path]),
                "title": node.title,
                "roots": node.roots,
                "tags": node.document.tags,
                "status": status,
                "updated": node.updated,
            }
        )
    documents = json.dumps({"format": DOCUMENTS_FORMAT, "documents": listed}, ensure_ascii=False)
    files[DOCUMENTS_FILE] = documents.encode()
    files[LLMS_FILE] = _llms_text(settings, strings, pages, markdown).encode()
    return files


def indexed_pages(
    tree: Tree, records: Mapping[str, Record], languages: Languages
) -> list[IndexedPage]:
    indexed = []
    for path, node in sorted(tree.pages.items()):
        assert node.document
        status, language = records[path].standing if path in records else None, languages.of(node)
        index = _in_language(node.document.index, language)
        indexed.append(IndexedPage(node.url, node.title, node.roots, status, index, language))
    return indexed


def search_files(
    strings: Mapping[str, str], pages: Sequence[IndexedPage], begun: Task | None
) -> dict[str, bytes]:
    languages = dict.fromkeys(page.language for page in pages)
    words = {language: _search_words(strings_for(language)) for language in languages}
    return index_files(pages, _search_words(strings), words, begun)


def _search_words(strings: Mapping[str, str]) -> dict[str, str]:
    return {key: text for key, text in strings.items() if _SEARCH_STRINGS.match(key)}


def _in_language(index: PageIndex, language: str) -> PageIndex:
    """Results quote a page as it reads."""
    english, own = (strings_for(each)["not_published"] for each in ("en", language))
    return replace(index, parts=tuple(part.replace(english, own) for part in index.parts))


def markdown_places(pages: Mapping[str, Node], places: Iterable[str]) -> dict[str, str]:
    """Gives each page's Markdown its own path, so that links work, unless that name is taken."""
    own = tuple(node.place for node in pages.values())
    return _markdown_places(tuple(pages), own, tuple(places))


@in_memory
def _markdown_places(
    paths: tuple[str, ...], own_places: tuple[str, ...], places: tuple[str, ...]
) -> dict[str, str]:
    taken = set(map(fold, places))
    taken |= folders_above(taken)
    found = {}
    for path, place in sorted(zip(paths, own_places, strict=True)):
        found[path] = f"{place}index.html.md" if fold(path) in taken else path
        taken.add(fold(found[path]))
    return found


def _llms_text(
    settings: SiteSettings,
    strings: Mapping[str, str],
    pages: Mapping[str, Node],
    markdown: Mapping[str, str],
) -> str:
    """The format of llmstxt.org: a title, a summary, then a list of links for each folder."""
    top = settings.url
    folders: dict[str, list[str]] = {}
    for path, node in pages.items():
        link = f"- [{_as_text(node.title)}]({top}{quote(markdown[path])})"
        folders.setdefault(path.rpartition("/")[0], []).append(f"{link}: {', '.join(node.roots)}")
    lines = [f"# {_as_text(settings.name or strings['site_name'])}", ""]
    lines.append("> " + strings["llms_summary"].format(documents=f"{top}{DOCUMENTS_FILE}"))
    for folder, links in sorted(folders.items()):
        lines += ["", f"## {_as_text(folder or strings['home'])}", "", *links]
    return "\n".join(lines) + "\n"


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
