"""Save and load a fitted model."""

import json
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skmeta._utils.files import PathLike, check_writable
from skmeta.meta import MetaTable
from skmeta.models.files._classes import MODELS, check_model
from skmeta.models.files._container import damaged, read_arrays, write_arrays
from skmeta.models.files._state import NewerPartError, Reader, Writer
from skmeta.text import compact

# What a file with a right checksum and wrong contents may cause, before anything is compiled.
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def save_model(model: Any, path: PathLike) -> None:
    """Write a fitted model to a model file."""
    check_is_fitted(model)
    check_writable(path)
    if isinstance(getattr(model, "embedding_", None), MetaTable):
        model = compact(model, keep_ngrams=True)
    writer = Writer()
    text = json.dumps(writer(model), ensure_ascii=False, separators=(",", ":"))
    tree = np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)
    write_arrays(path, writer.arrays | {"model": tree})


def load_model(path: PathLike) -> Any:
    """Load a model that its ``save`` method or ``skmeta train`` wrote.

    Nothing that the file names is imported, run or downloaded. It loads under any supported
    release of scikit-learn, and in any later skmeta.

    Read more in :ref:`model-files`.

    Parameters
    ----------
    path : str or path-like
        The model file.

    Returns
    -------
    model : TextClassifier, TextRegressor, PairClassifier or PairRegressor
        The fitted model.

    Raises
    ------
    ValueError
        If the file is no model file, is damaged, or needs a newer skmeta.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from skmeta import TextClassifier, load_model
    >>> texts = ["My card has not arrived", "Where is my card?", "Refund me", "My money back!"]
    >>> model = TextClassifier().fit(texts, ["card", "card", "refund", "refund"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     model.save(path := pathlib.Path(folder, "router.safetensors"))
    ...     load_model(path).predict(["Please reimburse"]).tolist()
    ['refund']
    """
    arrays = read_arrays(path)
    try:
        tree = json.loads(arrays.pop("model").tobytes().decode("utf-8", "surrogatepass"))
        model = Reader(arrays)(tree)
        if type(model).__name__ not in MODELS:
            raise ValueError("it holds no model")
        check_model(model)
    except NewerPartError as error:
        raise ValueError(f"{path} needs {error}, which this skmeta lacks. Upgrade it.") from None
    except _FAULTS as error:
        detail = error if type(error) is ValueError else f"it is inconsistent ({error!r:.200})"
        raise damaged(path, str(detail)) from None
    return model
