"""Finds the model's files: in a folder that the user names, or else from its hub."""

import os
from importlib.util import find_spec
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.canon.resolver import Canons
from kbpublic.canon.settings import SETTINGS_FILE

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
FOLDER_VARIABLE = "KBPUBLIC_RETELLING_MODEL"
HOW_TO_NAME = (
    f"Put {', '.join(FILES)} of {NAME} in a folder, and name it in {FOLDER_VARIABLE}, or as "
    f"`retelling_model` in {SETTINGS_FILE}."
)

_EXTRA = ("huggingface_hub", "numpy", "safetensors", "tokenizers", "tqdm")


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def model_folder(canons: Canons) -> Path:
    """`canons` are those on disk, since the setting's path starts at the primary's folder."""
    if not has_extra():
        raise KbError(
            f"`retelling = true` in {SETTINGS_FILE} needs kbpublic's extra `retelling`. In "
            'kbpublic\'s folder, run: pip install ".[retelling]"'
        )
    if named := os.environ.get(FOLDER_VARIABLE):
        folder = Path(named).expanduser()
    elif named := canons.settings.retelling_model:
        folder = canons.primary.path / Path(named).expanduser()
    else:
        return download()
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise KbError(f"The model's folder {folder} has no {missing[0]}. {HOW_TO_NAME}")
    return folder


def download() -> Path:
    """A file of a pinned revision that is in the hub's cache needs no network."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm  # The hub's own bar hides where stderr is no terminal.

    try:
        files = [hf_hub_download(NAME, name, revision=REVISION, tqdm_class=tqdm) for name in FILES]
    except (
        Exception
    ) as problem:  # Its errors have no common base, and may quote a proxy's password.
        raise KbError(
            f"Cannot download the model for `retelling = true` ({type(problem).__name__}). "
            f"Check the connection, or do without one: {HOW_TO_NAME}"
        ) from None
    return Path(files[0]).parent
