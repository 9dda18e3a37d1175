"""Opening a model that comes from elsewhere."""

import json
import re
import tarfile
from pathlib import Path
from typing import IO

import numpy as np

from shared.documents import Document
from shared.errors import InputError
from shared.models.archive import unpack
from shared.models.folder import MANIFEST, THESAURUS, read_manifest, seal
from shared.models.model import Model
from shared.models.sparse import Rows

MOST_FILES = 10_000
_ARRAY = re.compile(r"[\w-]{1,80}\.[\w.-]{1,80}\.npy", re.ASCII)


def open_export(name: str, archive: IO[bytes], folder: Path) -> Model:
    """Unpack into an empty folder, and refuse all but a whole, unaltered and working model."""
    try:
        _check_members(archive)
        unpack(archive, folder)
        _check_id(folder)
        model = Model.open(folder)
        _check_matrices(model)
        _try_out(model)
    except InputError as error:
        raise InputError(str(error), file=name) from error
    except tarfile.TarError as error:
        raise InputError(f"this is not a whole exported model: {error}", file=name) from error
    except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError) as error:
        raise InputError(f"the model is damaged: {error!r}", file=name) from error
    return model


def _check_members(archive: IO[bytes]) -> None:
    """With no compression and no sparse file, it unpacks to no more than its own size."""
    with tarfile.open(fileobj=archive, mode="r:") as tar:
        for count, member in enumerate(tar):
            is_known = member.name in {MANIFEST, THESAURUS} or _ARRAY.fullmatch(member.name)
            if count == MOST_FILES or not is_known or not member.isreg() or member.issparse():
                raise InputError(f"this is not an exported model: it holds {member.name[:80]!r}")
    archive.seek(0)


def _check_id(folder: Path) -> None:
    manifest = read_manifest(folder)
    claimed = manifest.pop("id")
    seal(folder, manifest)
    if json.loads((folder / MANIFEST).read_bytes())["id"] != claimed:
        raise InputError("the model is damaged: its files do not match its id")


def _check_matrices(model: Model) -> None:
    """The compiled loops trust a matrix's bounds and columns."""
    for path in model.folder.glob("*_width.npy"):
        part, _, name = path.name.removesuffix("_width.npy").partition(".")
        rows = Rows.load(model.part(part), name)
        ends = rows.bounds[0] == 0 and rows.bounds[-1] == len(rows.columns) == len(rows.values)
        inside = np.all((rows.columns >= 0) & (rows.columns < rows.width))
        if not (ends and inside and np.all(rows.lengths >= 0)):
            raise InputError(f"the model is damaged: {part}.{name} is not a matrix")


def _try_out(model: Model) -> None:
    for language in {model.language, *model.trained_languages}:
        labels = (model.thesaurus.label(uri, language) for uri in model.thesaurus.descriptors[:200])
        model.index([Document("trial", ", ".join(labels), language=language)])
