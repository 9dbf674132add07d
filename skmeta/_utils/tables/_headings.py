"""Tell the names of columns from the words below them."""

import re
import warnings

from skmeta._utils.tables._rows import Sheet

WORD_NAMES = "word|term|source|src"
LINK_NAMES = "target|tgt|trg|translation|syn(onym)?|neighbou?r|related"
_DOUBTED_NAMES = (
    f"{WORD_NAMES}|{LINK_NAMES}|lemma|gloss|meaning|definition|original|foreign|front|lang(uage)?"
    "|col(umn)?|sana|wort|woord|palabra|parola|слово"
)
_DOUBTED_ROW = re.compile(r"(\D+)1 \1[2]|from to|[a-z]{2}[-_][A-Z]{2} .*")
# A language's names, and its code unless that is a common word.
_LANGUAGES = """
    arabic|ar basque|euskara|eu bengali|bn chinese|中文|zh czech|čeština|cs danish|dansk
    dutch|nederlands|nl english|eng|en estonian|eesti finnish|suomi|fi french|français|fr
    german|deutsch|de greek|ελληνικά hebrew hindi hungarian|magyar|hu indonesian italian|italiano|it
    japanese|日本語|ja korean|한국어|ko norwegian|norsk persian polish|polski|pl
    portuguese|português|pt romanian|română russian|русский|ru spanish|español|es
    swedish|svenska|sv thai turkish|türkçe|tr ukrainian|українська|uk vietnamese
"""
_LANGUAGE_OF = {name: names for names in _LANGUAGES.split() for name in names.split("|")}


def is_named(cell: str, names: str) -> bool:
    """Tell whether a cell is one of the ``names``, but for case, digits, marks and a plural."""
    return re.fullmatch(f"({names})s?", re.sub(r"[\W\d_]", "", cell.lower())) is not None


def _parts(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", cell.lower())


def _meaning(name: str) -> tuple[str, ...]:
    """Return what a name such as "Finnish", "word_fi" or "target word" says; else nothing."""
    parts = _parts(name)
    is_known = all(p in _LANGUAGE_OF or is_named(p, f"{WORD_NAMES}|{LINK_NAMES}") for p in parts)
    return tuple(_LANGUAGE_OF.get(part, part) for part in parts) if is_known else ()


def word_columns(names: list[str]) -> list[int]:
    """Return the columns that are named as words, and then those named as words linked to them."""
    words, links = (
        [at for at, name in enumerate(names) if is_named(name, known)]
        for known in (WORD_NAMES, LINK_NAMES)
    )
    if words and len(words + links) > 1:
        return words + links
    meanings = list(map(_meaning, names))
    others = [at for at, meaning in enumerate(meanings) if meaning and at not in words + links]
    # Beside "English" and "Finnish", "it" is no language.
    named = words + ([at for at in others if len(names[at]) > 2] or others) + links
    return named if len({meanings[at] for at in named}) > 1 and named != links else []


def doubt_first_pair(sheet: Sheet, file: object, advice: str) -> None:
    """Warn if the first row of a table of words may be a header with unknown names."""
    if sheet.names or len(sheet.rows) < 2 or sheet.rows[0].n_filled < 2:
        return
    (line, cells), *rows = sheet.rows

    def is_capitalized(cells: list[str]) -> bool:
        return all(cell[0].isupper() for cell in cells if cell)

    parts = set(_parts(" ".join(cells[:2]))) - set(_parts(" ".join(rows[0].cells)))
    names = [part for part in parts if len(part) > 2]
    if (
        any(name in _LANGUAGE_OF or is_named(name, _DOUBTED_NAMES) for name in names)
        or _DOUBTED_ROW.fullmatch(" ".join(cells[:2]))
        or (is_capitalized(cells) and not any(is_capitalized(row.cells) for row in rows))
    ):
        warnings.warn(
            f"Line {line} of {file}, {cells!r:.100}, is read as words, but may be a header. "
            + advice,
            stacklevel=2,
        )
