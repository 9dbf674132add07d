"""From a path to a table, by the reader that the file's content calls for."""

from pathlib import Path

from skmeta._utils.files import PathLike, expand_home, unchanged
from skmeta._utils.progress import progress_bar
from skmeta.formats._binary import read_binary
from skmeta.formats._errors import VectorFileError
from skmeta.formats._fasttext import read_fasttext
from skmeta.formats._native import read_native
from skmeta.formats._options import ReadOptions, TableArrays
from skmeta.formats._sniff import may_hold_vectors, sniff_format
from skmeta.formats._streams import open_stream
from skmeta.formats.text import read_text

_READERS = {"native": read_native, "fasttext": read_fasttext, "word2vec-binary": read_binary}


def read_table(path: PathLike, options: ReadOptions) -> TableArrays:
    """Read a file in any format, through any compression or archive."""
    with (
        unchanged(expand_home(path)),
        open_stream(path, options.member, may_hold_vectors) as stream,
    ):
        found = sniff_format(stream, options.encoding)
        format = found if options.format == "auto" else options.format
        if options.mmap and format == "native" and stream.size is not None:
            return read_native(stream, options)
        if options.mmap:
            raise VectorFileError(
                f"mmap=True needs an uncompressed file in the native format, and {stream.name} is "
                "not one. Convert it once: load_embedding(path).save('vectors.safetensors')."
            )
        total = None if options.max_words else stream.size
        with progress_bar(total, f"Reading {Path(path).name}", "B") as progress:
            stream.on_read = progress.update
            table = _READERS.get(format, read_text)(stream, options)
            if options.max_words is None:
                stream.verify()
        return table
