"""Import the heavy libraries that only some features need."""

import importlib
from typing import Any

from skmeta._utils.locks import postponing_forks


@postponing_forks()
def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Import ``module``, or say which extra of skmeta provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{purpose} needs {error.name or module}, which is not installed. Install skmeta's "
            f"{extra!r} extra: pip install '.[{extra}]' in a clone of skmeta."
        ) from error
