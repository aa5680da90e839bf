"""Reads what a canon's `mkdocs.yml` asks for."""

from kbpublic.canon.mkdocs_file import read_mkdocs
from kbpublic.canon.source import Source
from kbpublic.slice.project import Project, project_of

__all__ = ["Project", "read_project"]


def read_project(source: Source, encoding: str | None = None) -> Project | None:
    layout = source.layout
    if not layout.mkdocs:
        return None
    file = read_mkdocs(
        layout.mkdocs[0], lambda name: source.control_text(layout.path(name), encoding)
    )
    return project_of(file.values)
