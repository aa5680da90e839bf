"""`kbpublic fingerprints`."""

from pathlib import Path

import click

from kbpublic.base.paths import expand_home, from_disk
from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.guard.copies.recording import write_fingerprints


@click.command()
@click.option("--root", "mounts", metavar="ID=DIR", multiple=True, help="The organisation's clone.")
@click.option("--out", metavar="FILE", required=True, help="Where to write.")
@click.option("--canon", metavar="DIR", help="The primary canon, for its legacy_encoding.")
@click.option("--config", metavar="FILE", help="The TOML that names the roots.")
@options.json_option
def fingerprints(
    mounts: tuple[str, ...], out: str, canon: str | None, config: str | None, as_json: bool
) -> int:
    """Write a file that stands in for an organisation's clone.

    It is encrypted with the key in KBPUBLIC_KEY. Mount it with --root ID=FILE.
    """
    file = Path(expand_home(out))
    org = write_fingerprints(Request(canon, config, mounts), file)
    for path, found in org.files.items():
        if found.problem:
            log(f"{org.id}:{path}: its text was not read: {found.problem}.")
    if org.start is None:
        log(f"`{org.id}` has no whole git history, so the file cannot tell who had a text first.")
    name, size = from_disk(str(file)), file.stat().st_size
    if as_json:
        print_json({"root": org.id, "file": name, "files": len(org.files), "bytes": size})
    else:
        say(f"Wrote {name}: {counted(len(org.files), 'file')} of {org.id}, in {size:,} bytes.")
    return 0
