"""A tokenizer that returns the dictionary form of each word."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from skmeta._utils.optional import import_extra
from skmeta.embedding import fold
from skmeta.text.tokenize._characters import is_punctuation


@cache
def _simplemma() -> Any:
    return import_extra("simplemma", "lemmas", "LemmaTokenizer")


@cache
def _lemmatizer(language: str | tuple[str, ...]) -> Any:
    lemmatizer = _simplemma().Lemmatizer(cache_max_size=2**18)
    try:
        for code in [language] if isinstance(language, str) else language:
            lemmatizer.lemmatize("word", code)
    except ValueError as error:
        raise ValueError(
            f"language must be a code that simplemma covers, such as 'fi'; got {language!r}."
        ) from error
    return lemmatizer


@dataclass(frozen=True)
class LemmaTokenizer:
    """Cut a text into words, without punctuation, and return their dictionary forms.

    It can be pickled, and serves as the ``tokenizer`` of the poolers and of ``TfidfVectorizer``.
    The lemmas are simplemma's, from the ``lemmas`` extra: they do not depend on context, and a
    word that it does not know is kept.

    Read more in :doc:`/text`.

    Parameters
    ----------
    language : str or tuple of str
        An ISO 639-1 code such as ``"fi"``, or several to try in turn.

    Examples
    --------
    >>> from skmeta import LemmaTokenizer
    >>> LemmaTokenizer("en")("The mice were sleeping.")
    ['the', 'mouse', 'be', 'sleep']
    """

    language: str | tuple[str, ...]

    def __post_init__(self) -> None:
        codes = self.language if isinstance(self.language, tuple) else (self.language,)
        if not codes or not all(isinstance(code, str) for code in codes):
            raise TypeError(
                f"language must be a code such as 'fi', or a tuple of codes; got {self.language!r}."
            )

    def __call__(self, text: str) -> list[str]:
        """Return the lemmas of a text's words.

        Parameters
        ----------
        text : str
            One text.

        Returns
        -------
        lemmas : list of str
            One for each word.
        """
        lemmatize = _lemmatizer(self.language).lemmatize
        tokens = _simplemma().simple_tokenizer(fold(text))
        return [lemmatize(token, self.language) for token in tokens if not is_punctuation(token)]
