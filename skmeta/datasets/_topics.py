"""The small labelled sample that ships with skmeta."""

from importlib.resources import files

from sklearn.utils import Bunch

_DESCRIPTION = (
    "200 short English sentences, 40 on each of five topics. They are model-written and "
    "model-labelled, and serve demonstrations: they are no benchmark."
)


def load_topics() -> Bunch:
    """Load 200 model-written, model-labelled sentences on five topics.

    They need no download and serve demonstrations. They are no benchmark.

    Returns
    -------
    topics : Bunch
        With ``data`` (the texts), ``target`` (each one's topic), ``target_names`` and ``DESCR``.

    Examples
    --------
    >>> from skmeta.datasets import load_topics
    >>> load_topics().target_names
    ['food', 'health', 'money', 'sport', 'travel']
    """
    lines = files("skmeta.datasets").joinpath("_topics.tsv").read_text("utf-8").splitlines()
    target, data = map(list, zip(*(line.split("\t") for line in lines), strict=True))
    return Bunch(data=data, target=target, target_names=sorted(set(target)), DESCR=_DESCRIPTION)
