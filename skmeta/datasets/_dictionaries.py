"""Bilingual dictionaries, to align two languages and to test the alignment."""

from skmeta._utils.files import PathLike
from skmeta._utils.validation import check_option
from skmeta.datasets._benchmark import Benchmark, Rows, from_splits
from skmeta.datasets._folder import DataFolder, read_lines

MUSE_HOST = "https://dl.fbaipublicfiles.com/arrival/dictionaries/"
_DICTIONARIES = {
    "MUSE": (("en-de", "en-es", "en-fi"), "Conneau et al. 2018 (CC BY-NC 4.0)"),
    "XLING": (("en-de", "en-fi"), "Glavaš, Litschko, Ruder and Vulić 2019"),
}


def _muse(folder: DataFolder, languages: str, split: str) -> Rows:
    start, stop = (0, 5000) if split == "train" else (5000, 6500)
    file = f"{languages}.{start}-{stop}.txt"
    path = folder.from_url(f"bilingual/muse/{file}", MUSE_HOST + file)
    rows = [line.split() for line in read_lines(path) if line]
    # No checksum is published, but the file's name says how many words it translates.
    if {len(row) for row in rows} != {2} or len({row[0] for row in rows}) != stop - start:
        raise ValueError(
            f"{path} is not MUSE's dictionary of {stop - start:,} words. Delete it, and it will "
            "be downloaded again."
        )
    return [(word, translation) for word, translation in rows]


def _xling(folder: DataFolder, languages: str, split: str) -> Rows:
    size = "5k" if split == "train" else "2k"
    lines = folder.lines(f"bilingual/xling/yacle.{split}.freq.{size}.{languages}.tsv")
    return [line.partition("\t")[::2] for line in lines]


def fetch_dictionary(
    name: str,
    languages: str,
    *,
    subset: str = "all",
    data_home: PathLike | None = None,
    download_if_missing: bool = True,
) -> Benchmark:
    """Load a bilingual dictionary, downloading it if necessary.

    Parameters
    ----------
    name : {"MUSE", "XLING"}
        MUSE may give a word several translations, each in its own row.
    languages : {"en-de", "en-fi", "en-es"}
        From English to German, Finnish or (MUSE only) Spanish.
    subset : {"all", "train", "test"}, default="all"
        Align on "train"; :func:`~skmeta.evaluation.evaluate_translation` scores "test".
    data_home : str or path-like, default=None
        The folder of benchmarks. By default it is ``SKMETA_DATA``, or else skmeta's cache.
    download_if_missing : bool, default=True
        If False, a missing file raises ``FileNotFoundError``.

    Returns
    -------
    dictionary : Benchmark
        Its ``data`` holds the English words and its ``target`` their translations, so
        ``list(zip(dictionary.data, dictionary.target))`` gives the pairs.

    Examples
    --------
    >>> from skmeta.datasets import fetch_dictionary
    >>> fetch_dictionary("XLING", "en-fi", subset="test")  # doctest: +SKIP
    <Benchmark 'XLING en-fi': translation, 2,000 items>
    """
    check_option("name", name, _DICTIONARIES)
    available, authors = _DICTIONARIES[name]
    check_option(f"{name}'s languages", languages, available)
    check_option("subset", subset, ("all", "train", "test"))
    folder = DataFolder.at(data_home, download_if_missing)
    read = _muse if name == "MUSE" else _xling
    splits = ["train", "test"] if subset == "all" else [subset]
    parts = {split: read(folder, languages, split) for split in splits}
    return from_splits(f"{name} {languages}", "translation", parts, DESCR=authors)
