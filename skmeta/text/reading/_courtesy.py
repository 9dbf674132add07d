"""Find a message's greeting, farewell, signature and disclaimer, which say nothing of its subject.

A text is cut into phrases, at punctuation and line breaks. A phrase that is made of courtesies is
dropped, and so are the names and stock phrases that follow it. If nothing else is left, all stays.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import repeat

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from skmeta._utils.arrays import Ragged
from skmeta.text.reading._memo import Memo

# What a chunk is. The kinds from GREETING on make a phrase a courtesy.
CONTENT, FILLER, NAME, OPENING, CLOSING, POLITE, GREETING, FAREWELL, THANKS, LEGAL = range(10)

_WORDS = {
    FILLER: "i'm i've i'd we're you're it's you'll just really it'd does did und sehr et y",
    CONTENT: """who what where when why which how not no never cannot can't my back bill fire
        interest amount system name call down off full empty""",
    OPENING: """sir sirs madam team support service customer customers folks guys everyone all
        friend friends colleague colleagues mr mrs ms dr helpdesk desk department staff morning
        afternoon evening finds fine doing going bother bothering disturb trouble sorry apologies
        quick question query writing write reaching ask wondering concern herr frau damen herren
        zusammen tag días tardes madame monsieur день""",
    CLOSING: """advance best kind kindest warm warmest yours look looking forward hearing reply
        response answer soon assistance attention consideration patience care take speak talk know
        let lot million sent iphone ipad android phone mobile device outlook app tel fax office
        excuse typos brevity email e-mail mail message messages attachment attachments files
        contents contain contains information intended solely named use individual entity addressed
        received receive error mistake notify inform contact sender delete destroy immediately copy
        copies copying disclose distribute distribution strictly legally views opinions expressed
        author company registered number rights reserved environment consider print think viruses
        scanned click freundlichen freundliche viele beste liebe vielen voraus gesendet von meinem
        mit im bien ystävällisin paljon etukäteen muchas un vänliga med vriendelijke met""",
    POLITE: """hope hoping well good great nice lovely wonderful day week weekend today time help
        helping kindly apologize""",
    GREETING: """hi hello hey hiya howdy dear greetings hallo guten geehrte geehrter servus hei moi
        terve hej bonjour bonsoir hola buenos buenas estimado estimada estimados ciao buongiorno olá
        prezado prezados привет здравствуйте добрый 你好 您好 こんにちは 안녕하세요 merhaba""",
    FAREWELL: """regards rgds br sincerely faithfully respectfully cheers wishes warmly bye goodbye
        grüße grüßen grüsse gruß mfg terveisin cordialement salutations saludos saludo atentamente
        saluti atenciosamente cumprimentos groet groeten hälsningar mvh уважением""",
    THANKS: """thanks thank thx tia appreciate appreciated grateful danke dank kiitos merci gracias
        grazie obrigado obrigada bedankt tack спасибо 谢谢""",
    LEGAL: """confidential confidentiality privileged recipient recipients addressee disclaimer
        unauthorised unauthorized prohibited disclosure dissemination unsubscribe printing""",
}
_KIND_OF = dict.fromkeys(ENGLISH_STOP_WORDS, FILLER)
_KIND_OF |= {word: kind for kind, words in _WORDS.items() for word in words.split()}
_MARKS = " .,!?:;-–—()\"'/&"
_OPENS = re.compile(r"(?i)(?:good (?:morning|afternoon|evening|day)|to whom it may)\b").match
_SIGNS = re.compile(r"Sent from (?:my|Mail) |Get Outlook for |(?:All the b|B)est,$|--$").match
# The chunks by which those phrases are found.
_is_phrase_hint = re.compile(r"(?i:morning|afternoon|evening|whom|best,$)|Sent$|Outlook$").match
_CHUNK = re.compile(r"(\s*+)\S++")
_MIN_DISCLAIMER_CHUNKS, _MAX_CHUNKS = 7, 2000


def _word(chunk: str) -> str:
    return chunk.strip(_MARKS).lower()


def _hints(chunks: list[str]) -> Ragged:
    """Return whether each cleaned chunk may start a courtesy: the cutter that a memo calls."""
    words = list(map(_word, chunks))
    found = np.fromiter(map(_KIND_OF.get, words, repeat(CONTENT)), np.int8, len(words)) >= GREETING
    found |= np.fromiter(map(bool, map(_is_phrase_hint, chunks)), bool, len(words))
    return Ragged(found, np.arange(len(words) + 1))


def _kind(chunk: str) -> int:
    if (kind := _KIND_OF.get(word := _word(chunk))) is not None:
        return kind
    if not any(map(str.isalpha, word)):
        return FILLER
    return (
        NAME
        if chunk.lstrip(_MARKS)[:1].isupper() and not (word[4:] and chunk.isupper())
        else CONTENT
    )


def _phrases(text: str, chunks: list[str], kinds: list[int]) -> Iterator[slice]:
    start = 0
    for at, spaces in enumerate(_CHUNK.findall(text)):
        # "... my card Kind regards" has lost its line break.
        follows = kinds[at + (kinds[at] in (CLOSING, FILLER) and at + 1 < len(kinds))]
        is_lost_break = follows in (FAREWELL, THANKS) and chunks[at].istitle()
        is_lost_break &= kinds[at - 1] != CLOSING
        if at > start and (
            is_lost_break or "\n" in spaces or chunks[at - 1].rstrip()[-1:] in ".,!?:;"
        ):
            yield slice(start, at)
            start = at
    yield slice(start, len(chunks))


def _courtesy(phrase: str, kinds: list[int], before: int | None) -> int | None:
    """Return the kind of courtesy that a phrase is, given that of the phrase before it."""
    n = Counter(kinds)
    if _OPENS(phrase):
        n[GREETING] += 1
    if _SIGNS(phrase) and len(kinds) <= 6:
        return FAREWELL
    if phrase.endswith("?"):
        return before if _word(phrase).startswith(("how are you", "how is it going")) else None
    if n[GREETING]:
        is_only_address = not n[CONTENT] and n[NAME] + n[CLOSING] <= 3
        return GREETING if is_only_address and not phrase.endswith("?") else None
    stock = n[CLOSING] + n[POLITE] + n[OPENING] + n[LEGAL]
    if n[FAREWELL] or n[THANKS]:
        # "cheers john" has a name in lower case.
        if 2 * n[CONTENT] <= stock or (len(kinds) == 2 and kinds[0] != CONTENT):
            return FAREWELL if n[FAREWELL] or n[NAME] or before == FAREWELL else THANKS
    elif n[LEGAL] and len(kinds) >= _MIN_DISCLAIMER_CHUNKS and 2 * n[CONTENT] <= stock + n[LEGAL]:
        return FAREWELL
    elif before == GREETING:
        return GREETING if n[CONTENT] + n[NAME] + n[CLOSING] == 0 else None
    elif before is not None and 2 * n[CONTENT] <= stock + n[NAME] * (1 + (before == FAREWELL)):
        return FAREWELL if n[NAME] else before
    return None


def _in_text(text: str, chunks: list[str]) -> list[int]:
    """Return the places of the courtesies among the cleaned chunks of a glued text."""
    if len(chunks) > _MAX_CHUNKS:
        return []
    kinds = list(map(_kind, chunks))
    found: list[int] = []
    kind, is_letter, has_subject = None, "\n" in text, False
    for phrase in _phrases(text, chunks, kinds):
        if not (words := " ".join(chunks[phrase]).strip()):
            continue
        kind = _courtesy(words, kinds[phrase], kind)
        if kind is None:
            has_subject |= any(map(str.isalnum, words))
        else:
            found += range(phrase.start, phrase.stop)
            is_letter |= kind != THANKS  # a bare "thank you" may be what the text is about
    return found if is_letter and has_subject else []


def find_courtesies(memo: Memo, chunks: Ragged, texts: list[str]) -> list[int]:
    """Return the places of the courtesies among the chunks of some glued texts."""
    numbers, bounds = chunks
    if True not in (is_hint := memo.cuts(_hints).values.take(numbers)).tobytes():
        return []
    places: list[int] = []
    for at in dict.fromkeys((bounds.searchsorted(is_hint.nonzero()[0], "right") - 1).tolist()):
        start, stop = bounds[at : at + 2].tolist()
        cleaned = list(map(memo.chunks.__getitem__, numbers[start:stop].tolist()))
        places += [start + place for place in _in_text(texts[at], cleaned)]
    return places
