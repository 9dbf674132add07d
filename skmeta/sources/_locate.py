"""Turn a path or a name into the local files that hold its vectors."""

import difflib
import os
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from numpy.typing import DTypeLike

from skmeta._utils.cache import shared_cache
from skmeta._utils.files import PathLike, expand_home, file_version
from skmeta.embedding import Embedding
from skmeta.sources import _catalogue, _hub, _spacy
from skmeta.sources._builtin import load_builtin
from skmeta.sources._repository import Folder, Repository, open_repository
from skmeta.sources._static_modules import read_static_settings


class VectorFile(NamedTuple):
    """A file in one of the formats for word vectors."""

    path: Path
    member: str | None = None
    catalogue_name: str | None = None

    def version(self) -> Hashable:
        """Return a key that changes whenever the contents may have."""
        return file_version(self.path), self.member


class ModelFiles(NamedTuple):
    """The files of another library's model, and the function that reads them as a given dtype."""

    paths: tuple[Path, ...]
    read: Callable[[DTypeLike], Embedding]

    def version(self) -> Hashable:
        """Return a key that changes whenever the contents may have."""
        return tuple(map(file_version, self.paths))


def _in_repository(repository: Repository, member: str | None) -> VectorFile | ModelFiles:
    if member is None:
        if vocab := _spacy.find_vocab_files(repository):
            return ModelFiles(tuple(vocab.values()), partial(_spacy.read_vocab_files, vocab))
        if table := _hub.find_token_table(repository):
            width, settings = read_static_settings(repository)
            return ModelFiles((*table, *settings), partial(_hub.read_token_table, table, width))
    return VectorFile(*_hub.find_vector_file(repository, member))


def _named_repository(scheme: str, name: str) -> Repository:
    if name and (folder := expand_home(name)).is_dir():
        return Folder(folder)
    if scheme == "spacy":
        return Folder(_spacy.installed_model(name), f"spacy:{name}")
    # Ask the Hub once, not in every fold of a search, whose folds must also see one revision.
    return shared_cache.get_or_compute(("hub", name), partial(open_repository, name), lambda _: 0)


def _not_found(source: PathLike) -> FileNotFoundError:
    name = os.fspath(source)
    if "://" in name:
        mend = "Download the file, and pass its path."
    elif similar := difflib.get_close_matches(name.lower(), _catalogue.CATALOGUE, cutoff=0.7):
        mend = f"The catalogue has {', '.join(map(repr, similar))}."
    elif name.count("/") == 1 and not expand_home(name).parent.exists():
        mend = f"For a model on the Hugging Face Hub, write 'hf:{name}'."
    else:
        mend = "Pass a path, 'builtin:en', 'hf:ORG/MODEL', 'spacy:NAME' or a name in "
        mend += "skmeta.sources.CATALOGUE."
    return FileNotFoundError(f"There is no file or folder {name!r}. {mend}")


def locate(source: PathLike, options: object) -> VectorFile | ModelFiles | Embedding:
    """Find the files of a source, downloading them if need be. A local file hides a name.

    ``options`` has any of ``load_embedding``'s options as its attributes.
    """
    member = getattr(options, "member", None)
    if not os.fspath(source):
        raise _not_found(source)
    path = expand_home(source)
    if isinstance(source, str) and not os.path.isfile(path):  # noqa: PTH113 (never raises)
        scheme, colon, name = source.partition(":")
        if colon and scheme == "builtin":
            return load_builtin(source)
        if colon and scheme in ("hf", "spacy"):
            return _in_repository(_named_repository(scheme, name), member)
        if entry := _catalogue.find_entry(source):
            if member is not None:
                raise ValueError(f"{source!r} is a single table, so leave out member={member!r}.")
            return VectorFile(_catalogue.native_file(source, entry, options), None, source)
    if path.is_dir():
        return _in_repository(Folder(path), member)
    if not path.exists():
        raise _not_found(source)
    return VectorFile(path, member)
