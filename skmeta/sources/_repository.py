"""A model's files, in a local folder or in a repository on the Hugging Face Hub."""

import json
import warnings
from pathlib import Path
from typing import Any

from skmeta.formats import VectorFileError

# An installed spaCy package keeps its vectors deepest.
_PLACES = ("*", "*/*", "*/vocab/*")


def read_json(path: Path) -> Any:
    """Return the contents of a JSON file, or say which file is damaged."""
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise VectorFileError(f"{path} is not valid JSON ({error}). Download it again.") from None


class Folder:
    """The files near the top of a folder, by their names relative to it."""

    def __init__(self, path: Path, label: str | None = None) -> None:
        self.path = path
        self.label = label or str(path)
        found = (file.relative_to(path) for place in _PLACES for file in path.glob(place))
        self.names = sorted(
            name.as_posix()
            for name in found
            if (path / name).is_file() and not any(part.startswith(".") for part in name.parts)
        )

    def fetch(self, name: str) -> Path:
        """Return the local path of a file."""
        return self.path / name


class HubRepository:
    """The files of a repository on the Hub, each downloaded when it is first asked for."""

    def __init__(self, repo_id: str, revision: str | None, label: str) -> None:
        from huggingface_hub import list_repo_files

        self.repo_id = repo_id
        self.revision = revision
        self.label = label
        self.names = sorted(list_repo_files(repo_id, revision=revision))
        self._fetched: dict[str, Path] = {}

    def fetch(self, name: str) -> Path:
        """Return the local path of a file."""
        from huggingface_hub import hf_hub_download

        if name not in self._fetched or not self._fetched[name].exists():
            self._fetched[name] = Path(hf_hub_download(self.repo_id, name, revision=self.revision))
        return self._fetched[name]


Repository = Folder | HubRepository


def _downloaded_snapshot(repo_id: str, revision: str) -> Path | None:
    from huggingface_hub import scan_cache_dir
    from huggingface_hub.errors import CacheNotFound

    try:
        repositories = scan_cache_dir().repos
    except CacheNotFound:
        return None
    for repository in repositories:
        if (repository.repo_type, repository.repo_id) == ("model", repo_id):
            for snapshot in repository.revisions:
                if revision == snapshot.commit_hash or revision in snapshot.refs:
                    return snapshot.snapshot_path
    return None


def open_repository(name: str) -> Repository:
    """Open ``ORG/MODEL`` or ``ORG/MODEL@REVISION``; without a network, its downloaded copy."""
    from huggingface_hub import constants, errors

    label = f"hf:{name}"
    repo_id, _, revision = name.partition("@")
    try:
        return HubRepository(repo_id, revision or None, label)
    except errors.HFValidationError:
        raise ValueError(
            f"{label!r} names neither a folder nor a model on the Hugging Face Hub. Write "
            "'hf:ORG/MODEL' or 'hf:ORG/MODEL@REVISION', and choose a file in it with member=."
        ) from None
    # The class of a network error depends on the HTTP library of huggingface_hub's version.
    except Exception as error:
        reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
        snapshot = _downloaded_snapshot(repo_id, revision or "main")
        if snapshot is not None:
            if not constants.HF_HUB_OFFLINE:
                warnings.warn(
                    f"Using the downloaded copy of {label}, as the Hub did not answer for it "
                    f"({reason}). Set HF_HUB_OFFLINE=1 to work without a network.",
                    stacklevel=2,
                )
            return Folder(snapshot, label)
        if isinstance(error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError):
            raise FileNotFoundError(
                f"The Hugging Face Hub has no {name!r} that you may read ({reason}). Check the "
                "spelling, and set HF_TOKEN for a private or gated model."
            ) from error
        raise OSError(
            f"Cannot get {label} from the Hugging Face Hub ({reason}). Check the name and the "
            "network, or download the model elsewhere and pass its folder."
        ) from error
