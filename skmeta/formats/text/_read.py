"""Cut a text file into runs of lines, parse them in threads, and explain any bad row."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skmeta._utils import strings
from skmeta._utils.decoding import as_text, marked_codec
from skmeta._utils.threads import imap_in_threads
from skmeta.formats._collect import RowCollector
from skmeta.formats._errors import (
    MAX_LINE_BYTES,
    MAX_WORD_BYTES,
    VectorFileError,
    check_shape,
    counted,
    quote,
    unfinished,
)
from skmeta.formats._floats import cast
from skmeta.formats._options import ReadOptions, TableArrays
from skmeta.formats._streams import Stream
from skmeta.formats._words import Packed
from skmeta.formats.text import _parser as parser
from skmeta.formats.text._arrangement import NOT_FINITE, NUMBER
from skmeta.formats.text._dialect import Dialect, count_values, detect_dialect

_SAMPLE_BYTES = 2**16


class _Transcoder:
    """A file that gives any text as UTF-8, perhaps with other line ends."""

    def __init__(self, stream: Stream, codec: str, newline: str | None) -> None:
        self._name, self._text = stream.name, as_text(stream, codec, newline)

    def read1(self, n_bytes: int) -> bytes:
        try:
            return self._text.read(n_bytes).encode()
        except UnicodeError as error:
            raise VectorFileError(
                f"{self._name} is not {self._text.encoding} text ({error}). It may be truncated; "
                "if not, pass the right encoding=."
            ) from None


def _as_utf8(stream: Stream, options: ReadOptions) -> Stream:
    mark, codec = marked_codec(stream.peek(4))
    if (codec or options.codec) == "utf-8":
        stream.read_exactly(len(mark), "its byte order mark")
    else:
        stream = Stream(_Transcoder(stream, options.codec, "\n"), stream.name, outer=stream)
    first, _, rest = stream.peek(_SAMPLE_BYTES).partition(b"\n")
    # A word may hold a carriage return, so one ends lines only where the first lines show it.
    if re.search(rb"[0-9][ \t]*\r[^\r]" if rest else rb"\r[^\r]", first):
        return Stream(_Transcoder(stream, "utf-8", None), stream.name, outer=stream)
    return stream


def _line_too_long(name: str, line: bytes) -> VectorFileError:
    return unfinished(name, line) or VectorFileError(
        f"{name} has a line longer than the limit of {MAX_LINE_BYTES:,} bytes. Check that it is "
        "a file of word vectors."
    )


def _peek_lines(stream: Stream) -> tuple[bytes, bool]:
    """Return enough whole lines to tell the dialect by, and whether they are the whole file."""
    n_bytes = _SAMPLE_BYTES
    while len(head := stream.peek(n_bytes)) == n_bytes:
        lines = head[: head.rfind(b"\n") + 1]
        if lines.strip().count(b"\n") >= 4 or (n_bytes > MAX_LINE_BYTES and lines.strip()):
            return lines, False
        if n_bytes > MAX_LINE_BYTES:
            raise _line_too_long(stream.name, head)
        n_bytes *= 4
    if len(head) > MAX_LINE_BYTES and b"\n" not in head[:MAX_LINE_BYTES]:
        raise _line_too_long(stream.name, head)
    return head, True


def _last_row_end(data: bytes, dialect: Dialect) -> int:
    """Return where to cut a chunk: after a line feed that is not within a quoted cell."""
    end = last = data.rfind(b"\n") + 1
    if dialect.arrangement:  # any cell may span lines, and is open after an odd number of quotes
        n_quotes = data.count(b'"', 0, end)
        while n_quotes % 2 and end and last - end <= MAX_LINE_BYTES:
            start = data.rfind(b"\n", 0, end - 1) + 1
            end, n_quotes = start, n_quotes - data.count(b'"', start, end)
        return last if n_quotes % 2 else end
    while dialect.quoted and dialect.delimiter and last - end <= MAX_WORD_BYTES:
        start = data.rfind(b"\n", 0, max(end - 1, 0)) + 1
        if not end or data.count(dialect.delimiter.encode(), start, end) >= dialect.width:
            return end
        end = start
    return last


def _chunks(stream: Stream, dialect: Dialect) -> Iterator[tuple[bytes, bool] | VectorFileError]:
    """Yield runs of whole lines, each with whether its last line feed had to be added.

    An error is yielded too: it may lie past ``max_words``, where threads are only reading ahead.
    """
    rest = b""
    try:
        while data := stream.read():
            data = rest + data
            first_end = data.find(b"\n")
            if (len(data) if first_end < 0 else first_end) > MAX_LINE_BYTES:
                raise _line_too_long(stream.name, data)
            end = _last_row_end(data, dialect)
            if not end and len(data) > 2 * MAX_LINE_BYTES:
                raise _line_too_long(stream.name, data)
            rest = data[end:]
            if end:
                yield data[:end], False
    except VectorFileError as error:
        yield error
    else:
        if rest:
            yield rest.removesuffix(b"\n") + b"\n", not rest.endswith(b"\n")


def _round_exactly(text: str, dtype: np.dtype) -> float:
    """Return the value that rounds to the ``dtype`` nearest to a decimal number."""
    value = float(text)
    if dtype == np.float32 and value and math.isfinite(value):
        # Rounding twice goes wrong only from a tie, so step off it, towards the true value.
        step = 2.0 ** (max(math.frexp(value)[1], -125) - 25)
        if value / step % 2 == 1 and Decimal(text) != Decimal(value):
            return math.nextafter(value, math.inf if Decimal(text) > Decimal(value) else -math.inf)
    return value


class _Block(NamedTuple):
    words: Packed
    vectors: np.ndarray
    bad_before: np.ndarray
    fault: tuple[int, str] | None  # the first bad line, counted from 0 in the chunk, and why
    n_lines: int
    n_bytes: int
    is_unterminated: bool


class _ChunkParser:
    """Turn a run of lines into words and vectors. Threads share one of these."""

    def __init__(self, dialect: Dialect, options: ReadOptions) -> None:
        self.dialect, self.options = dialect, options
        self.dtype = options.dtype_or(np.float32)

    def __call__(self, chunk: tuple[bytes, bool] | VectorFileError) -> _Block:
        if isinstance(chunk, VectorFileError):
            raise chunk
        text, is_unterminated = chunk
        dialect, n_bytes = self.dialect, len(text)
        if dialect.arrangement:
            text = dialect.arrangement.rewrite(text)
        data = np.frombuffer(text, np.uint8)
        n_lines = int(np.count_nonzero(data == ord("\n")))
        # A sound row has two bytes for each value. Two more rows are the parser's scratch space.
        n_rows = min(n_lines, len(data) // (2 * dialect.width)) + 2
        parsed_type = np.float32 if self.dtype == np.float32 else np.float64
        vectors = np.empty((n_rows, dialect.width), parsed_type)
        records = np.empty((n_lines, 6), np.int64)
        are_numbers_bare = dialect.point == "." and text.count(b'"', 0, 2**16) < 2**12
        n_records = parser.parse_lines(
            text,
            parser.needs_compiler(len(text), are_numbers_bare),
            ord(dialect.delimiter or chr(parser.SPACED)),
            ord(dialect.point),
            bool(dialect.quoted),
            bool(dialect.padded),
            bool(dialect.numbered),
            self.options.on_long_rows == "word",
            MAX_WORD_BYTES,
            vectors,
            records,
        )
        records = records[:n_records]
        sound = np.flatnonzero(records[:, parser.STATUS] <= parser.UNSURE)
        vectors = vectors[: len(sound)]
        for row in np.flatnonzero(records[sound, parser.STATUS] == parser.UNSURE):
            vectors[row] = self._round_row(text, records[sound[row]], vectors.dtype)
        vectors = cast(vectors, self.dtype)
        if not (finite := np.isfinite(vectors)).all():
            sound, vectors = sound[finite.all(axis=1)], vectors[finite.all(axis=1)]

        bad = np.delete(np.arange(n_records), sound)
        fault = None
        if len(bad):
            record = records[bad[0]]
            is_cut = is_unterminated and record[parser.LINE] == n_lines - 1
            fault = int(record[parser.LINE]), self._explain(text, record, is_cut)
        words = self._words(data, records[sound])
        bad_before = bad - np.arange(len(bad))
        return _Block(words, vectors, bad_before, fault, n_lines, n_bytes, is_unterminated)

    def _round_row(self, text: bytes, record: np.ndarray, dtype: np.dtype) -> np.ndarray:
        start = record[parser.VECTOR_START]
        numbers = text[start : text.index(b"\n", start)].decode().replace("\u2212", "-")
        cells = re.findall(rf'"[^"]*"|[^\s"{self.dialect.delimiter}]+', numbers)
        values = [_round_exactly(cell.strip('"').replace(",", "."), dtype) for cell in cells]
        return cast(np.array(values), dtype)

    def _words(self, data: np.ndarray, records: np.ndarray) -> Packed:
        starts, stops = records[:, parser.WORD_START], records[:, parser.WORD_STOP]
        words = strings.take_spans(data, starts, stops)
        if not self.dialect.quoted or not (data[starts] == ord('"')).any():
            return words
        text, bounds = words[0].tobytes(), words[1].tolist()
        cells = (text[start:stop] for start, stop in pairwise(bounds))
        return strings.pack(map(_unquote, cells), "surrogateescape")

    def _explain(self, text: bytes, record: np.ndarray, is_cut: bool) -> str:
        """Say what is wrong with a line."""
        dialect, start = self.dialect, record[parser.START]
        stop = text.index(b"\n", max(start, record[parser.WORD_STOP]))
        word, *cells = dialect.split(text[start:stop].decode("utf-8", "replace"))
        row = f"the row of {quote(word)}"
        if text.endswith(bytes(16), start, stop):
            return "it ends in zero bytes, as where a download has not finished."
        if record[parser.WORD_STOP] - record[parser.WORD_START] > MAX_WORD_BYTES:
            return f"the word {quote(word)} is longer than the limit of {MAX_WORD_BYTES:,} bytes."
        if record[parser.STATUS] == parser.LONG:
            whole = text[record[parser.WORD_START] : record[parser.WORD_STOP]]
            return (
                f"{row} has {len(cells)} values, not {dialect.width}. If its word is "
                f"{quote(whole)}, pass on_long_rows='word'."
            )
        cut = " The file ends within this line, so it is probably truncated." if is_cut else ""
        if len(cells) < dialect.width or (dialect.delimiter and len(cells) > dialect.width):
            n_values = len(cells) if dialect.delimiter else count_values([word, *cells])
            return f"{row} has {counted(n_values, 'value')}, not {dialect.width}.{cut}"
        for cell in cells[-dialect.width :]:
            if NOT_FINITE.fullmatch(cell):
                return f"{row} holds {quote(cell)}, which is not a finite number."
            if not NUMBER.fullmatch(cell):
                return f"{row} holds {quote(cell)}, which is not a number.{cut}"
            if ("." if dialect.point == "," else ",") in cell:
                return f"{row} holds {quote(cell)}, but the decimal mark is {dialect.point!r}."
        if record[parser.STATUS] <= parser.UNSURE:
            return f"{row} holds a value too large for {self.dtype}."
        return f"{row} is not a word followed by {counted(dialect.width, 'number')}.{cut}"


def _unquote(cell: bytes) -> str:
    inner = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == ord('"') and b'"' not in inner.replace(b'""', b""):
        cell = inner.replace(b'""', b'"')
    return cell.decode("utf-8", "surrogateescape")


def read_text(stream: Stream, options: ReadOptions) -> TableArrays:
    """Read any of the text formats, parsing runs of lines in threads."""
    stream = _as_utf8(stream, options)
    name = stream.name
    head, is_whole = _peek_lines(stream)
    dialect = detect_dialect(name, head, is_whole, options)
    check_shape(name, dialect.promised or 0, dialect.width, stream.size)
    n_lines = dialect.n_header_lines
    stream.read(sum(len(line) + 1 for line in head.split(b"\n", n_lines)[:n_lines]))

    collector = RowCollector(name, options, dialect.width, "utf-8")
    # A large file is left to the compiled parser from its first chunk on.
    parser.needs_compiler(min(stream.size or 0, 8 * dialect.width * (options.max_words or 2**32)))
    blocks = imap_in_threads(
        _ChunkParser(dialect, options), _chunks(stream, dialect), options.n_jobs
    )
    advice = ""
    for block in blocks:
        if stream.size is not None and not collector.words.n_seen:
            # Spare room is free until used, while growing a large array may copy it.
            estimate = len(block.vectors) * stream.size // block.n_bytes
            is_credible = estimate <= (dialect.promised or 0) <= 2 * estimate
            collector.expect(max(estimate * 5 // 4, is_credible * (dialect.promised or 0)))
        fault = f"line {n_lines + block.fault[0] + 1}: {block.fault[1]}" if block.fault else ""
        collector.add_block(block.words, block.vectors, block.bad_before, fault)
        n_lines += block.n_lines
        if block.is_unterminated and collector.words.n_seen < (dialect.promised or 0):
            advice = " The last line has no end, so its last number may lack digits."
        if collector.words.is_full:
            break
    if dialect.width == 1:
        advice += " If the first line is a word and its vector, pass header=False."
    return collector.finish(dialect.promised, advice)
