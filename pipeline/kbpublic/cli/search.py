"""`kbpublic search`."""

import shutil
import textwrap
from pathlib import Path
from typing import Any

import click

from kbpublic.base.paths import from_disk
from kbpublic.canon.resolver import Request, resolve
from kbpublic.cli import options
from kbpublic.cli.terminal import counted, log, print_json, printable, say
from kbpublic.library.collection import owner_collection
from kbpublic.search.answer import BOUNDS, Answer, Query, check_query
from kbpublic.search.answer import search as search_in
from kbpublic.search.files import slice_collection
from kbpublic.search.terms import WORD, query_words, word_terms
from kbpublic.site.strings import strings_for
from kbpublic.slice.store import read_slice

_UNREAD_SHOWN = 10
_WIDEST_LINE = 110


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@options.canon_options
@options.slice_option
@click.option("--in", "root", metavar="ID", help="Only this root.")
@click.option(
    "--detail",
    type=click.Choice(list(BOUNDS)),
    default="standard",
    show_default=True,
    help="3, 5 or 10 results, of 200, 600 or 1,200 characters.",
)
@click.option("--top-k", type=int, metavar="N", help="Fewer results than --detail gives.")
@click.option("--cursor", metavar="CURSOR", help="Go on where an earlier answer stopped.")
@options.json_option
def search(
    request: Request, words: tuple[str, ...], slice_folder: Path | None, as_json: bool, **asked: Any
) -> int:
    """Search every root, private pages included, or one slice.

    Put `--` before a query that starts with a dash.
    """
    query = Query(from_disk(" ".join(words)), **asked)
    check_query(query)
    if slice_folder:
        options.refuse_canons_beside_slice(request)
        collection = slice_collection(slice_folder, read_slice(slice_folder))
    else:
        collection = owner_collection(resolve(request))
    answer = search_in(collection, query)

    for file in answer.unread[:_UNREAD_SHOWN]:
        log(f"Not searched: {file.root}:{file.path}: {file.reason}.")
    if len(answer.unread) > _UNREAD_SHOWN:
        log(f"Not searched: {len(answer.unread) - _UNREAD_SHOWN:,} more files.")
    if not query_words(query.text):
        log("The query has no letters or digits to search for.")
    if as_json:
        print_json(answer.to_json())
    else:
        _print_answer(answer)
    return 0


def _print_answer(answer: Answer) -> None:
    matched = {term for meaning in answer.meanings for term in meaning.terms}
    width = max(40, min(shutil.get_terminal_size().columns, _WIDEST_LINE)) - 3
    words = strings_for("en")
    for note in answer.notes:
        say(words[f"search_{note.kind}"].format(typed=note.typed, used=note.used), "yellow")
    if answer.in_other_roots:
        say(f"--in hides {counted(answer.in_other_roots, 'file')} in other roots.", "yellow")
    for number, result in enumerate(answer.results, answer.window.start + 1):
        section = f" › {result.heading}" if result.heading not in ("", result.title) else ""
        say(f"{number}. {result.title}{section}", bold=True)
        partly = f"  ({result.score:.0%} of the words)" if result.score < 1 else ""
        say(f"   [{', '.join(result.roots)}] {result.path}{partly}", "cyan")
        for line in textwrap.wrap(printable(result.snippet), width, break_on_hyphens=False):
            click.echo(f"   {_highlighted(line, matched)}")
        say()
    shown = answer.window
    summary = f"Found {shown.total:,} of {counted(answer.searched, 'file')}."
    cursor = shown.to_json()["next_cursor"]
    say(f"{summary} For the next ones, add --cursor {cursor}" if cursor else summary)


def _highlighted(line: str, matched: set[str]) -> str:
    return WORD.sub(
        lambda word: (
            word[0] if matched.isdisjoint(word_terms(word[0])) else click.style(word[0], "yellow")
        ),
        line,
    )
