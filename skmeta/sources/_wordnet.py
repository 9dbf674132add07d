"""Read the data files of a WordNet database, which the manual page wndb(5) describes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skmeta._utils.decoding import naming_errors, stream_lines
from skmeta._utils.files import PathLike, expand_home

_PARTS_OF_SPEECH = {"data.noun": "n", "data.verb": "v", "data.adj": "a", "data.adv": "r"}
_USUAL_FOLDER = "/usr/share/wordnet"
_ANTONYM = "!"
_ADJECTIVE_POSITION = re.compile(r"\((a|p|ip)\)$")
_SYNSET = re.compile(r"\d{8} \d\d [nvasr] [0-9a-fA-F]{2} ")


def _find_database(folder: PathLike | None) -> Path:
    path = expand_home(folder or os.environ.get("WNSEARCHDIR") or _USUAL_FOLDER)
    if (path / "dict").is_dir():
        path /= "dict"
    if missing := [name for name in _PARTS_OF_SPEECH if not (path / name).is_file()]:
        raise FileNotFoundError(
            f"{path} lacks WordNet's {', '.join(missing)}. Pass the folder that holds them; on "
            "Debian and Ubuntu, the package wordnet-base installs them."
        )
    return path


def _parse_synset(line: str) -> tuple[str, list[str], list[tuple[str, str]]]:
    """Return a synset's offset, its lemmas, and the symbol and target of each pointer."""
    if not _SYNSET.match(line):
        raise ValueError("it does not start with an offset, a file number, a type and a count")
    fields = line.partition("|")[0].split()
    count_at = 4 + 2 * int(fields[3], 16)
    lemmas = [_ADJECTIVE_POSITION.sub("", lemma) for lemma in fields[4:count_at:2]]
    pointers = []
    for at in range(count_at + 1, count_at + 1 + 4 * int(fields[count_at]), 4):
        symbol, offset, part_of_speech, _ = fields[at : at + 4]
        # A satellite is an adjective.
        pointers.append((symbol, f"{offset}-{part_of_speech.replace('s', 'a')}"))
    return fields[0], lemmas, pointers


def _synsets(path: Path) -> Iterator[tuple[str, list[str], list[tuple[str, str]]]]:
    with naming_errors(path):
        text = "\n".join(stream_lines(path, offers_encoding=False))
    if not text:
        raise ValueError(f"{path} is empty. Get the database again.")
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip() and not line.startswith("  "):  # the licence is indented
            try:
                yield _parse_synset(line)
            except (ValueError, IndexError) as error:
                raise ValueError(
                    f"{path}, line {number}, is not a WordNet synset: {line[:60]!r}. Get the "
                    "database again."
                ) from error


def read_wordnet(
    folder: PathLike | None = None,
    *,
    lowercase: bool = True,
    phrases: bool = False,
    antonyms: bool = False,
) -> tuple[list[tuple[str, str]], dict[str, list[str]]]:
    """Read WordNet as a graph for :func:`embed_graph`.

    Parameters
    ----------
    folder : path, default=None
        The folder that holds ``data.noun``, ``data.verb``, ``data.adj`` and ``data.adv``. By
        default ``WNSEARCHDIR``, or ``/usr/share/wordnet``, where Debian's wordnet-base puts them.
    lowercase : bool, default=True
        Put the words in lower case.
    phrases : bool, default=False
        Keep entries of several words, such as ``ice_cream``.
    antonyms : bool, default=False
        Link opposites too, which draws their vectors together.

    Returns
    -------
    edges : list of pairs of str
        The relations between synsets, which have names such as ``"02084071-n"``. A synset
        without any is linked to itself, so that its words meet each other.
    words : dict
        The words of each synset.

    Examples
    --------
    >>> from skmeta.sources import embed_graph, read_wordnet
    >>> wordnet = embed_graph(*read_wordnet(), random_state=0)  # doctest: +SKIP
    """
    database = _find_database(folder)
    edges, words = [], {}
    for name, part_of_speech in _PARTS_OF_SPEECH.items():
        for offset, lemmas, pointers in _synsets(database / name):
            synset = f"{offset}-{part_of_speech}"
            kept = (lemma for lemma in lemmas if phrases or "_" not in lemma)
            words[synset] = list(dict.fromkeys(map(str.lower, kept) if lowercase else kept))
            targets = [target for symbol, target in pointers if antonyms or symbol != _ANTONYM]
            edges += [(synset, target) for target in targets or [synset]]
    if missing := next((target for _, target in edges if target not in words), None):
        raise ValueError(
            f"The WordNet in {database} points to a synset that it lacks, {missing}: a file is "
            "cut short, or from another version. Get the database again."
        )
    return edges, words
