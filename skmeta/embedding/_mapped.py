"""Read a table's file, and remember a mapped one, whose pickle holds only its path."""

import mmap
from typing import Any, NamedTuple

import numpy as np

from skmeta._utils.files import PathLike, expand_home
from skmeta.formats import ReadOptions, TableArrays, VectorFileError, read_table

_ADVICE = (
    "This model was saved with mmap=True, so it holds the path of its vectors but not the "
    "vectors. Put the original file back, or fit the model again with mmap=False."
)


def is_file_backed(array: Any) -> bool:
    """Tell whether an array's memory is mapped from a file."""
    while isinstance(array, np.ndarray | memoryview):
        array = array.base if isinstance(array, np.ndarray) else array.obj
    return isinstance(array, mmap.mmap)


def read_ordered(
    path: PathLike, options: ReadOptions, frequency_ordered: bool | None
) -> TableArrays:
    """Read a table. Unless it is None, ``frequency_ordered`` overrules what the file says."""
    table = read_table(path, options)
    if frequency_ordered in (None, table.frequency_ordered):
        return table
    return table._replace(frequency_ordered=bool(frequency_ordered), digest=None)


class Origin(NamedTuple):
    """The file of a memory-mapped table, and the options with which to open it again."""

    path: str
    options: dict[str, Any]

    @classmethod
    def of(cls, path: PathLike, options: ReadOptions, frequency_ordered: bool | None) -> "Origin":
        """Return the origin of what ``read_ordered`` gives."""
        selection = {
            **{name: getattr(options, name) for name in ("max_words", "lowercase", "prefix")},
            "dtype": None if options.dtype is None else np.dtype(options.dtype).name,
            "frequency_ordered": frequency_ordered,
        }
        return cls(str(expand_home(path).absolute()), selection)

    def reopen(self) -> TableArrays:
        """Map the file again."""
        selection = dict(self.options)
        ordered = selection.pop("frequency_ordered")
        try:
            return read_ordered(self.path, ReadOptions(mmap=True, **selection), ordered)
        except FileNotFoundError:
            raise FileNotFoundError(f"{self.path} is gone. {_ADVICE}") from None
        except VectorFileError as error:
            raise self.changed() from error

    def changed(self) -> VectorFileError:
        """Return the error for a file that no longer holds the same table."""
        return VectorFileError(f"{self.path} has changed. {_ADVICE}")
