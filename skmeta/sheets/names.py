"""Every name by which a column is known, as patterns for ``is_named``."""

import re

WORD = "word|term|token"
SOURCE = "word|term|source|src"
LINK = "target|tgt|trg|translation|syn(onym)?|neighbou?r|related"
TEXT = (
    "text|sentence|string|document|body|content|description|subject|title|review|comment|tweet"
    "|message|utterance|question|answer|premise|hypothesis"
    "|teksti|kommentti|viesti|kommentar|nachricht|texte|commentaire|texto|comentario|текст"
)
ITEM = f"({WORD}|{SOURCE}|{TEXT}|w|noun|verb|item)[ab]?|a|b|c|first|second"
LABEL = (
    "label|class|category|target|sentiment|stance|topic|group|tag|intent|polarity|gold|goldlabel|y"
    "|isduplicate|quality"
)
# Such a column is never taken for the labels, but it may be what was meant.
RIVAL_LABEL = "team|queue|department|priority|type|emotion|rating|star|outcome"
RATING = "score|similarity|sim|rating|relatedness|mean|humanmean|gold|label|simlex"
ANSWER = "target|answer|expected|d"
COUNT = "count|freq|frequency|freqcount|occurrence|n"
VECTOR = "vector|embedding"
ID = "id|idx|index|key|no|nr|row|rank|unnamed|pairid"
NOTE = "note|comment|remark|pos|score"
NO_DIMENSION = f"{ID}|count|freq|frequency|cluster|label|class"
TOTAL = "(grand|sub)?total|sum|average|mean|count"

# The first outranks any other column; the second gives way to any that could take its place.
PLAIN = "text|sentence|label|class|gold|goldlabel|y"
VAGUE = (
    "comment|kommentti|kommentar|commentaire|comentario|title|subject|source|src|group|tag|quality"
)
# Besides names that differ only in a number or a letter, these make one item.
PARTNERS = {
    name: pair
    for pair in ("premise hypothesis", "question sentence", "first second")
    for name in pair.split()
}
# In the first row of a dictionary, these may be names or words.
DOUBTED = (
    f"{SOURCE}|{LINK}|lemma|gloss|meaning|definition|original|foreign|front|lang(uage)?"
    "|col(umn)?|sana|wort|woord|palabra|parola|слово"
)

# A language's names, and its code unless that is a common word.
_LANGUAGES = """
    arabic|ar basque|euskara|eu bengali|bn chinese|中文|zh czech|čeština|cs danish|dansk
    dutch|nederlands|nl english|eng|en estonian|eesti finnish|suomi|fi french|français|fr
    german|deutsch|de greek|ελληνικά hebrew hindi hungarian|magyar|hu indonesian italian|italiano|it
    japanese|日本語|ja korean|한국어|ko norwegian|norsk persian polish|polski|pl
    portuguese|português|pt romanian|română russian|русский|ru spanish|español|es
    swedish|svenska|sv thai turkish|türkçe|tr ukrainian|українська|uk vietnamese
"""
LANGUAGE_OF = {name: names for names in _LANGUAGES.split() for name in names.split("|")}


def letters(cell: str) -> list[str]:
    """Return a cell's runs of letters, in lower case."""
    return re.findall(r"[^\W\d_]+", cell.lower())


def is_named(cell: str, names: str) -> bool:
    """Tell whether a cell is one of the ``names``, but for case, digits, marks and a plural."""
    return re.fullmatch(f"({names})s?", "".join(letters(cell))) is not None


def _meaning(name: str) -> tuple[str, ...]:
    """Return what a name such as "Finnish", "word_fi" or "target word" says; else nothing."""
    parts = letters(name)
    is_known = all(part in LANGUAGE_OF or is_named(part, f"{SOURCE}|{LINK}") for part in parts)
    return tuple(LANGUAGE_OF.get(part, part) for part in parts) if is_known else ()


def word_columns(names: list[str]) -> list[int]:
    """Return the columns that are named as words, and then those named as words linked to them."""
    words, links = (
        [at for at, name in enumerate(names) if is_named(name, known)] for known in (SOURCE, LINK)
    )
    if words and len(words + links) > 1:
        return words + links
    meanings = list(map(_meaning, names))
    others = [at for at, meaning in enumerate(meanings) if meaning and at not in words + links]
    # Beside "English" and "Finnish", "it" is no language.
    named = words + ([at for at in others if len(names[at]) > 2] or others) + links
    return named if len({meanings[at] for at in named}) > 1 and named != links else []
