"""The safetensors file around a model's arrays, with its versions and its checksum."""

import hashlib
import json
import re
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

import skmeta
from skmeta._utils.files import PathLike, atomic_write, expand_home, unchanged
from skmeta.formats import MODEL_FORMAT, is_safetensors, read_safetensors_header

VERSION = 1


def damaged(path: PathLike, detail: str) -> ValueError:
    """Return the error for a file that contradicts itself."""
    return ValueError(f"{path} is damaged: {detail}. Copy it again, or save the model again.")


def _checksum(arrays: dict[str, np.ndarray], description: dict[str, str]) -> str:
    names = sorted(arrays)
    layout = [[name, arrays[name].dtype.name, arrays[name].shape] for name in names]
    versions = [description.get("version"), description.get("skmeta_version")]
    digest = hashlib.sha256(json.dumps([*versions, layout]).encode())
    for name in names:
        stored = np.ascontiguousarray(arrays[name], arrays[name].dtype.newbyteorder("<"))
        digest.update(stored.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def write_arrays(path: PathLike, arrays: dict[str, np.ndarray]) -> None:
    """Write a model file, or leave an earlier one whole."""
    description = {
        "format": MODEL_FORMAT,
        "version": str(VERSION),
        "skmeta_version": skmeta.__version__,
    }
    description["checksum"] = _checksum(arrays, description)
    with atomic_write(path) as file:
        file.write(save(arrays, description))


def read_description(path: PathLike) -> dict[str, Any] | None:
    """Return the metadata of a model file, or None if the file is of any other kind."""
    with expand_home(path).open("rb") as file:
        if not is_safetensors(file.peek(9)):
            return None
        description = read_safetensors_header(str(path), file.read).get("__metadata__")
    is_model = isinstance(description, dict) and description.get("format") == MODEL_FORMAT
    return description if is_model else None


def read_arrays(path: PathLike) -> dict[str, np.ndarray]:
    """Return the arrays of a model file, having checked that they are as they were written."""
    with unchanged(expand_home(path)):
        if (description := read_description(path)) is None:
            raise ValueError(
                f"{path} is not a model file, or its start is damaged. Write one with a model's "
                "save or with skmeta train. Word vectors are opened by load_embedding, and a "
                "pickle that you trust by joblib.load."
            )
        if not re.fullmatch("[1-9][0-9]{0,8}", version := str(description.get("version"))):
            raise damaged(path, "its format version is missing or no number")
        if int(version) > VERSION:
            raise ValueError(
                f"{path} is in version {version} of the model format, and this skmeta reads up to "
                f"version {VERSION}. Upgrade skmeta to {description.get('skmeta_version')!s:.20}."
            )
        try:
            with safe_open(expand_home(path), "np") as file:
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (SafetensorError, TypeError, AttributeError) as error:  # NumPy lacks some types
            raise damaged(path, f"it is truncated, or its header is wrong ({error})") from None
    if _checksum(arrays, description) != description.get("checksum"):
        raise damaged(path, "its contents do not match their checksum")
    return arrays
