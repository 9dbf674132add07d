"""Find a message's greeting, farewell, signature and disclaimer, which say nothing of its subject.

A text is cut into phrases, at punctuation and line breaks. Phrases that are made of courtesies are
dropped, as is one that is laid out as a farewell. So is what follows a signature, up to any sign
that the message goes on. If nothing else is left, all stays.
"""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest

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
        afternoon evening finds fine doing going bother bothering disturb trouble sorry
        apologies quick question query english language health mail email anyone attn attention
        happy monday tuesday wednesday thursday friday contacting getting quickly prompt assist
        writing write reaching ask wondering concern herr frau damen herren zusammen tag días
        tardes madame monsieur день""",
    CLOSING: """advance best kind kindest warm warmest yours look looking forward hearing reply
        response answer soon assistance attention consideration patience care take speak talk
        know need questions let lot million sent iphone ipad android phone mobile device outlook
        app tel fax office excuse typos brevity email e-mail mail message messages attachment
        attachments files contents contain contains information intended solely named use
        individual entity addressed received receive error mistake notify inform contact sender
        delete destroy immediately copy copies copying disclose distribute distribution strictly
        legally views opinions expressed author company registered number rights reserved
        environment consider print think viruses scanned click freundlichen freundliche viele
        beste liebe vielen voraus gesendet von meinem mit im bien ystävällisin paljon etukäteen
        muchas un vänliga med vriendelijke met""",
    POLITE: """hope hoping trust well good great nice lovely wonderful day week weekend today
        time help helping kindly apologize""",
    GREETING: """respected hi hello hey hiya howdy dear greetings hallo guten geehrte geehrter
        servus hei moi terve hej bonjour bonsoir hola buenos buenas estimado estimada estimados
        ciao buongiorno olá prezado prezados привет здравствуйте добрый
        你好 您好 こんにちは 안녕하세요 merhaba""",
    FAREWELL: """regards rgds br sincerely faithfully respectfully cheers wishes warmly bye
        goodbye grüße grüßen grüsse gruß mfg terveisin cordialement salutations saludos saludo
        atentamente saluti atenciosamente cumprimentos groet groeten hälsningar mvh
        уважением""",
    THANKS: """thanks thank thx tia appreciate appreciated grateful danke dank kiitos merci
        gracias grazie obrigado obrigada bedankt tack спасибо 谢谢""",
    LEGAL: """confidential confidentiality privileged recipient recipients addressee disclaimer
        unauthorised unauthorized prohibited disclosure dissemination unsubscribe printing""",
}
_KIND_OF = dict.fromkeys(ENGLISH_STOP_WORDS, FILLER)
_KIND_OF |= {word: kind for kind, words in _WORDS.items() for word in words.split()}
_HINTS = frozenset(word for word, kind in _KIND_OF.items() if kind >= GREETING)
_MARKS = " .,!?:;-–—()\"'/&"
_OPENS = re.compile(r"(?i)(?:good (?:morning|afternoon|evening|day)|to whom it may)\b").match
_SIGNS = re.compile(r"Sent from (?:my|Mail) |Get Outlook for |(?:All the b|B)est,$|--$").match
# The chunks by which those phrases are found.
_is_phrase_hint = re.compile(r"(?i:morning|afternoon|evening|whom|best,$)|Sent$|Outlook$").match
_CHUNK = re.compile(r"(\s*+)\S++")
# An initial may have been put in lower case.
_ENDS_PHRASE = re.compile(
    r"(?<!Mr)(?<!Ms)(?<!Dr)(?<!Mrs)(?<!\b[A-Za-z])\. *$|[,!?:;] *$|^-$"
).search
_has_comma_at_line_end = re.compile(r",[ \r]{0,9}\n").search
_INTRODUCES = re.compile(r"(?i:my name is) [A-Z]").match
_IS_SMALL_TALK = re.compile(r"(?i)how(?: are you|'s it going| is it going)\b").match
_GOES_ON = re.compile(
    r"(?i)p\.? ?s\b|(?:from|subject):|.*(?:wrote:|forwarded|original message)"
).match
_MIN_DISCLAIMER_CHUNKS, _MAX_SIGNATURE, _MAX_CHUNKS = 7, 80, 2000


def _word(chunk: str) -> str:
    return chunk.strip(_MARKS).lower()


def _hints(chunks: list[str]) -> Ragged:
    """Return whether each cleaned chunk may start a courtesy: the cutter that a memo calls."""
    found = [_word(chunk) in _HINTS or _is_phrase_hint(chunk) is not None for chunk in chunks]
    return Ragged(np.array(found), np.arange(len(found) + 1))


def _kind(chunk: str) -> int:
    if (kind := _KIND_OF.get(word := _word(chunk))) is not None:
        return kind
    is_initial = len(word) == 1 and word.islower()
    if is_initial or not any(map(str.isalpha, word)):
        return FILLER
    return (
        NAME
        if chunk.lstrip(_MARKS)[:1].isupper() and not (word[4:] and chunk.isupper())
        else CONTENT
    )


class _Phrase:
    """Some chunks between two breaks, and how many of each kind there are."""

    def __init__(
        self, places: slice, chunks: list[str], kinds: list[int], spaces: list[str]
    ) -> None:
        self.places, before = places, spaces[places.start]
        self.ends_line = places.stop == len(chunks) or "\n" in spaces[places.stop]
        self.starts_line, self.starts_paragraph = "\n" in before, before.count("\n") > 1
        self.text, self.size = " ".join(chunks[places]).strip(), places.stop - places.start
        self.count = n = kinds[places].count
        self.content, self.names = n(CONTENT), n(NAME)
        self.stock = n(OPENING) + n(CLOSING) + n(POLITE) + n(LEGAL)
        self.asks = self.text.endswith("?") and not _IS_SMALL_TALK(self.text)

    def is_name(self) -> bool:
        # "Actually," starts a sentence.
        is_lone_word = self.size == 1 and self.text.endswith(",") and not self.starts_line
        return 0 < self.names <= self.size <= 5 and not (self.content or self.asks or is_lone_word)

    def is_signed_by(self, after: "_Phrase") -> bool:
        """Tell a farewell by its layout alone: a short line with a comma, and a name below it."""
        is_formula = self.starts_paragraph and self.text.endswith(",") and self.text[0].isupper()
        is_line = after.starts_line and after.ends_line and after.text[-1] not in ",:"
        is_name = is_line and after.is_name() and after.size - after.names <= 1
        return is_formula and self.size <= 5 and self.content <= 2 and is_name

    def greets(self, has_greeted: bool) -> bool:
        """Tell whether it belongs to the opening of a message that has not come to its point."""
        if self.asks:
            return False
        if self.count(GREETING) or _OPENS(self.text):
            is_address = self.count(FILLER) <= 2 + self.count(POLITE) or bool(_OPENS(self.text))
            return is_address and self.content <= (self.size == 2) and self.names <= 4
        if _INTRODUCES(self.text):
            return self.size <= 7 and self.content <= 2
        if self.count(THANKS):
            return has_greeted and self.content <= 2
        if not has_greeted:
            return (
                self.count(OPENING) > 0 and self.stock + self.text.endswith(" -") == self.size <= 4
            )
        polite = self.count(OPENING) + self.count(POLITE)
        return 3 * (self.content + self.names) + self.count(CLOSING) <= polite or bool(
            _IS_SMALL_TALK(self.text)
        )

    def takes_leave(self) -> bool:
        if self.asks:
            return False
        if _SIGNS(self.text) and self.size <= 7:
            return True
        if self.count(FAREWELL) or self.count(THANKS):
            # "cheers john" has a name in lower case.
            return 2 * self.content <= self.stock or self.size == 2
        is_long = self.size >= _MIN_DISCLAIMER_CHUNKS
        return is_long and 0 < self.count(LEGAL) >= 2 * self.content - self.stock


def _phrases(text: str, chunks: list[str]) -> Iterator[_Phrase]:
    kinds, spaces, start = list(map(_kind, chunks)), _CHUNK.findall(text), 0
    for at in range(1, len(chunks)):
        # "... my card Kind regards" has lost its line break.
        follows = kinds[at + (kinds[at] in (CLOSING, FILLER) and at + 1 < len(kinds))]
        is_lost = (
            follows in (FAREWELL, THANKS) and chunks[at].istitle() and kinds[at - 1] != CLOSING
        )
        if is_lost or "\n" in spaces[at] or _ENDS_PHRASE(chunks[at - 1]):
            yield _Phrase(slice(start, at), chunks, kinds, spaces)
            start = at
    yield _Phrase(slice(start, len(chunks)), chunks, kinds, spaces)


def _closes(phrase: _Phrase, after: _Phrase | None) -> bool:
    """Tell whether a phrase ends a letter, so that what follows it is a signature."""
    if after is not None and phrase.is_signed_by(after):
        return True
    is_signed = after is not None and (after.is_name() or (after.starts_line and after.size <= 2))
    if phrase.takes_leave():
        return is_signed or phrase.starts_paragraph or phrase.names > 0 or not phrase.count(THANKS)
    if phrase.starts_line and phrase.is_name() and phrase.names == phrase.size > 1:
        return after is None or (after.starts_line and phrase.text[-1] not in ".:")
    is_stock = phrase.stock > 2 * phrase.content and not phrase.asks
    return is_stock and after is not None and (after.is_name() or after.takes_leave())


def _in_text(text: str, chunks: list[str]) -> list[int]:
    """Return the places of the courtesies among the cleaned chunks of a glued text."""
    if len(chunks) > _MAX_CHUNKS:
        return []
    phrases = [phrase for phrase in _phrases(text, chunks) if phrase.text.strip(".")]
    found: list[_Phrase] = []
    is_letter, has_subject, signature_end = "\n" in text, False, 0
    for phrase, after in zip_longest(phrases, phrases[1:]):
        if phrase.asks or _GOES_ON(phrase.text):
            signature_end = 0
        if phrase.places.start < signature_end:
            found.append(phrase)
        elif phrase.greets(bool(found)) if not has_subject else _closes(phrase, after):
            found.append(phrase)
            is_letter, signature_end = True, has_subject * (phrase.places.stop + _MAX_SIGNATURE)
        elif phrase.takes_leave():  # a bare "thank you" may be what the text is about
            found.append(phrase)
        else:
            has_subject |= any(map(str.isalnum, phrase.text))
    spans = (range(phrase.places.start, phrase.places.stop) for phrase in found)
    return list(chain.from_iterable(spans)) if is_letter and has_subject else []


def find_courtesies(memo: Memo, chunks: Ragged, texts: list[str]) -> list[int]:
    """Return the places of the courtesies among the chunks of some glued texts."""
    numbers, bounds = chunks
    is_hint = memo.cuts(_hints).values.take(numbers)
    hinted = {at for at, text in enumerate(texts) if "\n" in text and _has_comma_at_line_end(text)}
    if True in is_hint.tobytes():
        hinted.update((bounds.searchsorted(is_hint.nonzero()[0], "right") - 1).tolist())
    places: list[int] = []
    for at in sorted(hinted):
        start, stop = bounds[at : at + 2].tolist()
        cleaned = list(map(memo.chunks.__getitem__, numbers[start:stop].tolist()))
        places += [start + place for place in _in_text(texts[at], cleaned)]
    return places
