"""Rows of word2vec text, with as few digits as read back to the same bits."""

import numpy as np

from skmeta._utils import strings
from skmeta._utils.compiled import kernel

_MAX_NUMBER_BYTES = 16  # as in " -0.000123456789"
_POWER_OFFSET = 60
_POWERS = np.array([float(f"1e{power}") for power in range(-_POWER_OFFSET, _POWER_OFFSET + 1)])
_TRIPLES = np.frombuffer("".join(f"{number:03}" for number in range(1000)).encode(), np.uint8)
_SIGNIFICANT = np.array([len(f"{number:03}".rstrip("0")) for number in range(1000)], np.int8)
# By a float32's exponent bits: half the gap between neighbouring values, less a margin that
# covers our own rounding and that of readers which parse to float64 first.
_REACH = np.ldexp(0.99999, np.maximum(np.arange(256), 1) - 151)
_SPACE, _NEWLINE, _MINUS, _POINT, _ZERO, _EXPONENT = b" \n-.0e"


@kernel(inline="always")
def _shortest_digits(value: float, bits: int) -> tuple[int, int]:
    """Return nine digits, ending in all the zeros possible, and the first one's power of ten."""
    binary_exponent = (bits >> 23) & 0xFF
    power = ((binary_exponent - 127) * 1233) >> 12  # times log10(2)
    power += value >= _POWERS[_POWER_OFFSET + power + 1]
    while 0 < value < _POWERS[_POWER_OFFSET + power]:  # subnormal
        power -= 1
    scale = _POWERS[_POWER_OFFSET + 8 - power]
    scaled, above = value * scale, _REACH[binary_exponent] * scale
    below = above if bits & 0x7FFFFF else above / 2  # the gap halves below a power of two
    best = np.rint(scaled)
    for step in (10.0, 100.0, 1000.0):
        rounded = np.rint(scaled * (1 / step)) * step
        best = rounded if (rounded - scaled < above) & (scaled - rounded < below) else best
    if best >= 1e9:
        return 100_000_000, power + 1
    return int(best), power


@kernel
def _format_rows(
    buffer: np.ndarray, offsets: np.ndarray, vectors: np.ndarray, bits: np.ndarray, out: np.ndarray
) -> int:
    """Write the rows into ``out``; return their length. Unsigned indices skip a sign check."""
    at = 0
    all_digits, powers = np.empty(vectors.shape[1], np.uint32), np.empty(vectors.shape[1], np.int32)
    for row in range(len(vectors)):
        # In a pass of their own, these long chains of arithmetic overlap.
        for column in range(vectors.shape[1]):
            value = abs(np.float64(vectors[row, column]))
            all_digits[column], powers[column] = _shortest_digits(
                value, np.int64(bits[row, column])
            )
        for position in range(offsets[row], offsets[row + 1]):
            out[at] = buffer[position]
            at += 1
        for column in range(vectors.shape[1]):
            out[np.uint64(at)], out[np.uint64(at + 1)] = _SPACE, _MINUS
            at += 1 + (bits[row, column] < 0)
            if vectors[row, column] == 0:
                out[at] = _ZERO
                at += 1
                continue
            digits, power = np.int64(all_digits[column]), np.int64(powers[column])
            if -4 <= power < 0:
                for position in range(5):
                    out[np.uint64(at + position)] = _POINT if position == 1 else _ZERO
                first = at + 1 - power
            else:
                first = at + 1
            high, middle, low = digits // 10**6, digits // 1000 % 1000, digits % 1000
            for triple, part in enumerate((high, middle, low)):
                for position in range(3):
                    digit = _TRIPLES[np.uint64(3 * part + position)]
                    out[np.uint64(first + 3 * triple + position)] = digit
            is_scientific = power < -4 or power > 7
            point = at + 1 + (0 if is_scientific else max(power, 0))
            if is_scientific or power >= 0:  # move the whole part to before the point
                for position in range(at, point):
                    out[np.uint64(position)] = out[np.uint64(position + 1)]
                out[np.uint64(point)] = _POINT
            # A loop over the last zeros would be mispredicted at nearly every number.
            n_digits = 3 + _SIGNIFICANT[middle] if middle else _SIGNIFICANT[high]
            n_digits = 6 + _SIGNIFICANT[low] if low else n_digits
            at = first + n_digits if first + n_digits > point + 1 else point
            if is_scientific:
                out[at], out[at + 1] = _EXPONENT, _MINUS
                at += 1 + (power < 0)
                out[at], out[at + 1] = _ZERO + abs(power) // 10, _ZERO + abs(power) % 10
                at += 2
        out[at] = _NEWLINE
        at += 1
    return at


def encode_text_rows(buffer: np.ndarray, offsets: np.ndarray, vectors: np.ndarray) -> memoryview:
    """Return the lines of the packed words and their finite vectors."""
    if vectors.dtype == np.float64:
        rows = zip(strings.unpack(buffer, offsets), vectors.tolist(), strict=True)
        lines = (f"{word} {' '.join(map(repr, values))}\n" for word, values in rows)
        return memoryview("".join(lines).encode())
    vectors = vectors.astype(np.float32, copy=False)
    n_bytes = offsets[-1] - offsets[0] + len(vectors) + _MAX_NUMBER_BYTES * vectors.size
    out = np.empty(n_bytes, np.uint8)
    return out[: _format_rows(buffer, offsets, vectors, vectors.view(np.int32), out)].data
