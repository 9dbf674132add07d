"""What carries no meaning in a text: ids, dates, links, markup and the like.

Every pattern takes linear time: its repeats are possessive or bounded, and an attempt that fails
stops before the next one could start.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np

from skmeta.text.reading._normalize import normalize

#: Where a dropped part of a chunk starts and stops, and its kind.
Part = tuple[int, int, str]

_ATTRIBUTE = r"""[\w:.@-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)"""
# A tag holds a name alone or some attribute with a value, which "a <b and c> d" does not.
_MARKUP = rf"""(?ix)
    <(?:style|script)\b[^<>]*+> (?:(?!</?(?:style|script)).)*+ </[a-z]++>
  | <!--(?:(?!<!--|-->).)*+--> | <[!?][a-z][^<>]*+>
  | </?[a-z][\w:-]*+
    (?: (?:\s++[\w-]++(?!\s*=))*+ \s++{_ATTRIBUTE} (?:\s++(?:{_ATTRIBUTE}|[\w-]++))*+ )? \s*+/?>
"""
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
# Dates, times, and the groups of a telephone or account number.
_SPACED_NUMBER = rf"""(?x) (?=[\d(+A-Z]) (?<![\w+./-]) (?<!\d:) (?:
    (?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}},?[ ])?
    (?:{_DAY}[ ]{_MONTH}|{_MONTH}[ ]{_DAY}),?[ ]\d{{4}}\b
  | \d\d?:\d\d(?::\d\d)? (?:[ ](?:[AaPp]\.?[Mm]|[+-]\d{{4}}|UTC|GMT|[A-Z]{{1,2}}[SD]T|CET)\b)++
  | (?:\+\d{{1,3}}[ ]|[A-Z]{{2}}\d\d[ ](?:[A-Z]{{4}}[ ])?)?
    (?: \(\d{{2,5}}\)[ ]\d{{3,4}}[ -]\d{{4}} | \d{{2,5}}(?:[ ]\d{{2,7}}){{2,8}} )
    (?![\w-]|[:./]\d) )
"""
_MAY_BE_SPACED = r"[0-9](?:\)? [0-9]|:[0-9]|[0-9]{3}(?<=[0-9a-z.,] ....)(?<! in ....))"
_TRACE = r"""(?x)
    Traceback[ ]\(most[ ]recent[ ]call[ ]last\):
  | File[ ]"[^"\n]*+",[ ]line[ ]\d++ (?:,[ ]in[ ]\S++)? (?:\s?\n[ ]{4}[^\n]*+)*+
  | Exception[ ]in[ ]thread[ ]"[^"\n]*+" | ^Caused[ ]by: | \.\.\.[ ]\d++[ ]more\b
  | \bat[ ](?:async[ ]|new[ ])? (?: [\w$<>`/]++(?:\.[\w$<>`/]++)++[ ]?\([^()\n]*+\)
                                  | [\w$<>]++[ ]\([^()\s]*:\d++\) )
    (?:[ ]in[ ]\S+:line[ ]\d++)?
"""
# These may hold spaces. Each is looked for only in a text that shows its hint.
_SPANNING = [
    (re.compile(hint).search, re.compile(pattern, re.DOTALL | re.MULTILINE), kind)
    for hint, pattern, kind in [
        (r"\((?:[^ (]*(?:[.:]\w|\))|most|\w+ \w+[,)])", _TRACE, "trace"),
        ("<", _MARKUP, "tag"),
        (">", r"^>[> ]*[ ]", "mark"),
        (_MAY_BE_SPACED, _SPACED_NUMBER, "number"),
    ]
]
_ANY_HINT = re.compile(r"[<>(0-9](?:(?<![0-9])|[0-9:][0-9])").search
# The same, for each byte: 2 is a hint by itself, and 1 is if it stands three times in a row.
_HINT_KINDS = bytes(2 * (byte in b"<>(") + (byte in b"0123456789:") for byte in range(256))
_MANY_TEXTS = 50
_SPACE, _GLUE = re.compile(r"\s"), {"\n": "\x02"}
_UNGLUE = str.maketrans("\x01\x02", " \n")

# A field ends at these marks, and at the scripts that put no space before an id.
_FIELD = re.compile(
    r"""(?:[^\s\u0e00-\u0eff\u2e80-\ud7ff,;()\[\]{}<>"!?|*`]++|(?<=\d),(?=\d)|\?(?=\w++=))++"""
)
_OUTER_MARKS = ".:'_~-$%£€"
_is_quantity = re.compile(r"\d\d\d?,\d00").fullmatch
_KINDS = re.compile(
    r"""(?x)
    (?P<link> :// | ^www\. | \w\.(?:com|org|net|gov|edu|io|co\.[a-z]{2})\b )
  | (?P<address> ^[^@]*+@\w[\w.] )
  | (?P<path> ^/\w++[/.]\w | \w\\\w | :\\ | /[\w-]++/[\w-]*(?:[\d_]|\.\w)
            | \w\.(?:pdf|png|jpe?g|gif|docx?|xlsx?|csv|txt|log|zip|json|xml|html?|py|java)\b )
  | (?P<number> ^(?=[^A-Za-z]*+$)(?:\D*+\d){5} | \d:\d\d | \d[/.-]\d\d?[/.-]\d )
  | (?P<id> [A-Za-z#]\d{3} | [A-Z]{2}[-_]\d{3} | ^(?:\D*+\d){5}
          | ^(?=[^-]{6})(?>.*?(?:\d[A-Za-z]|[A-Za-z]\d)){2}   # letters and digits in turn
          | ^(?>.*?[a-z][A-Z]){4} | [A-Za-z]{40}              # an encoded blob
          | \w\w\.\w\w++\.\w\w | \w(?:=|::)\w )               # code
    """
)
# Markdown's marks, and the lines of boxes.
_MARKS = re.compile(r"[*`|\\\[\]{}•\u2500-\u259f]++|^#++$|[-=]{3,}+|~~++|(?<![\^-])_++|^>>++$")
# What stands around a dropped part goes with it, apart from the end of a sentence.
_BRACKETS, _NOT_AN_ENDING = re.compile("[()<>]++"), re.compile(r"[^\s.!?$%£€]++")
# Most chunks are like these, and need no closer look.
_is_plain = re.compile(
    r"""(?x) ["(']*+ (?: (?:[A-Z]?[a-z]{1,30}+|[A-Z]{1,20}+) (?:[-'/][A-Za-z][a-z]{0,30}+)?
                       | [0-9]{1,4}+[a-z]{0,2}+ | [0-9]{1,2}\.[0-9]{1,2} ) ["').,!?:;]*+"""
).fullmatch


class Cleaned(str):
    """A normalised chunk with spaces in the place of its ``parts``, which ``whole`` still has."""

    __slots__ = ("parts", "whole")
    parts: list[Part]
    whole: str


class Negated(Cleaned):
    """A cleaned chunk that stands after a negation."""

    __slots__ = ()


def _cleaned(kept: str, whole: str, parts: list[Part], kind: type[Cleaned] = Cleaned) -> Cleaned:
    cleaned = kind(kept)
    cleaned.whole, cleaned.parts = whole, sorted(parts)
    return cleaned


def _glued(match: re.Match[str]) -> str:
    return _SPACE.sub(lambda space: _GLUE.get(space[0], "\x01"), match[0])


def glue(text: str) -> str:
    """Replace the spaces within tags, dates and stack traces, so that each lies in one chunk."""
    if _ANY_HINT(text):
        for has_hint, pattern, _ in _SPANNING:
            if has_hint(text):
                text = pattern.sub(_glued, text)
    return text


def glue_all(texts: list[str]) -> list[str]:
    """Return each text glued. Among many, those with a hint are found all at once."""
    if len(texts) < _MANY_TEXTS:
        return list(map(glue, texts))
    # One byte stands for each character.
    kinds = np.frombuffer(
        " ".join(texts).encode("ascii", "replace").translate(_HINT_KINDS), np.uint8
    )
    is_hint = kinds == 2
    is_hint[2:] |= (kinds[2:] & kinds[1:-1] & kinds[:-2]).astype(bool)
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    glued = texts.copy()
    for at in set(ends.searchsorted(np.flatnonzero(is_hint), "right").tolist()):
        glued[at] = glue(texts[at])
    return glued


def _blanker(parts: list[Part], kind: str) -> Callable[[re.Match[str]], str]:
    def blank(match: re.Match[str]) -> str:
        parts.append((*match.span(), kind))
        return " " * len(match[0])

    return blank


def clean_chunk(chunk: str) -> str:
    """Return a chunk normalised, and as ``Cleaned`` if any of it carries no meaning."""
    if _is_plain(chunk):
        return chunk
    kept = whole = normalize(chunk if chunk.isprintable() else chunk.translate(_UNGLUE))
    parts: list[Part] = []

    def blank_field(match: re.Match[str]) -> str:
        field = match[0]
        core = field.strip(_OUTER_MARKS)
        if not (found := _KINDS.search(core)) or _is_quantity(core):
            return field
        start = match.start() + (before := field.index(core))
        parts.append((start, start + len(core), str(found.lastgroup)))
        return field[:before] + " " * len(core) + field[before + len(core) :]

    is_glued = " " in kept
    for has_hint, pattern, kind in _SPANNING if is_glued or _ANY_HINT(kept) else ():
        if is_glued or has_hint(kept):
            kept = pattern.sub(_blanker(parts, kind), kept)
    kept = _FIELD.sub(blank_field, kept)
    if parts:
        is_empty = kept.isascii() and not any(map(str.isalnum, kept))
        kept = (_NOT_AN_ENDING if is_empty else _BRACKETS).sub(_blanker(parts, "mark"), kept)
    kept = _MARKS.sub(_blanker(parts, "mark"), kept)
    return _cleaned(kept, whole, parts) if parts else kept


def as_courtesy(chunk: str) -> str:
    """Return a cleaned chunk with all of it dropped."""
    return _cleaned(" " * len(chunk), getattr(chunk, "whole", chunk), [(0, len(chunk), "courtesy")])


def as_negated(chunk: str) -> str:
    """Return a cleaned chunk as ``Negated``."""
    return _cleaned(chunk, getattr(chunk, "whole", chunk), getattr(chunk, "parts", []), Negated)


def kept_stretches(chunk: Cleaned) -> list[str]:
    """Return what stands before, between and after the dropped parts of a chunk."""
    return [chunk[at:start] for at, start, _, _ in _stretches(chunk)]


def with_stretches(chunk: Cleaned, stretches: Iterator[str]) -> str:
    """Return a chunk with the next strings in the place of its ``kept_stretches``."""
    kept: list[str] = []
    whole: list[str] = []
    parts, size = [], 0
    for _, start, stop, kind in _stretches(chunk):
        kept += (between := next(stretches)), chunk[start:stop]
        whole += between, chunk.whole[start:stop]
        parts.append((size := size + len(between), size := size + stop - start, kind))
    return _cleaned("".join(kept), "".join(whole), parts[:-1])


def _stretches(chunk: Cleaned) -> Iterator[tuple[int, int, int, str]]:
    """Yield where a kept stretch starts, and the part after it; the last part is empty."""
    at = 0
    for start, stop, kind in [*chunk.parts, (len(chunk), len(chunk), "")]:
        if stop >= at:  # a part may lie within the last one
            yield at, max(start, at), stop, kind
            at = stop


def dropped_parts(chunk: str) -> Iterator[tuple[str, str]]:
    """Yield the text and the kind of each part that cleaning took out of a chunk."""
    if isinstance(chunk, Cleaned):
        for start, stop, kind in chunk.parts:
            yield chunk.whole[start:stop], kind
