from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from skmeta.text._input import check_pairs, check_texts, gather_texts, holds_pairs

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

TEXTS = ["a first text", "", "the third"]
PAIRS = [("a b", "c d"), ("e", "f g")]

COLUMNS = {
    "list": list,
    "tuple": tuple,
    "generator": lambda texts: (text for text in texts),
    "str array": np.array,
    "numpy scalars": lambda texts: list(np.array(texts)),
    "object array": lambda texts: np.array(texts, dtype=object),
    "(n, 1) array": lambda texts: np.array(texts)[:, None],
    "series": lambda texts: pd.Series(texts, index=[7, 7, 0]),
    "categorical": lambda texts: pd.Series(texts, dtype="category"),
    "frame": lambda texts: pd.DataFrame({"text": texts}, index=list("xyz")),
    "polars series": pl.Series,
    "polars frame": lambda texts: pl.DataFrame({"text": texts}),
}


@pytest.mark.parametrize("container", COLUMNS.values(), ids=COLUMNS)
def test_every_container_gives_plain_strings(container):
    texts = check_texts(container(TEXTS))
    assert texts == TEXTS
    assert set(map(type, texts)) == {str}


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
def test_lists_of_tokens(container):
    tokens = [["a", "b"], [], ["c"]]
    assert check_texts(container(tokens)) == tokens
    assert check_texts(container(tokens), join_tokens=True) == ["a b", "", "c"]


def test_a_nested_list_of_one_column_holds_texts():
    assert check_texts([["a first text"], ["the third"]]) == ["a first text", "the third"]


@pytest.mark.parametrize(
    "column",
    [
        ["a", None],
        ["a", float("nan")],
        ["a", np.float32("nan")],
        [["a"], [None]],
        pd.Series(["a", None]),
        pd.Series(["a", None], dtype="string"),
        pl.Series(["a", None]),
    ],
)
def test_missing_texts(column):
    with pytest.raises(ValueError, match=r"position 1 is missing.*handle_missing='empty'"):
        check_texts(column)
    assert check_texts(column, handle_missing="empty")[1] == ""


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("a text", r"single string.*\[text\]"),
        (b"a text", "Decode"),
        ([b"a text"], "bytes.*position 0.*Decode"),
        (["a", 3], "int 3 at position 1"),
        ([["a", 3]], "Tokens must be strings"),
        (Path("texts.txt"), "Read the file"),
        ({"text": TEXTS}, "dict"),
        (set(TEXTS), "set"),
        (None, "single NoneType"),
        (np.array("a"), "single ndarray"),
        (sparse.eye(2), "raw texts"),
        (pl.LazyFrame({"text": TEXTS}), "collect"),
        (pd.DataFrame(PAIRS), "one column.*ColumnTransformer"),
        (pl.DataFrame(PAIRS, orient="row"), "one column"),
        ([("one whole text", "and one more")] * 2, "rows of 2 texts.*PairFeaturizer"),
    ],
)
def test_what_is_not_a_column_of_texts_is_explained(X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        check_texts(X)


@pytest.mark.parametrize(
    "container",
    [
        list,
        np.array,
        lambda pairs: list(map(list, pairs)),
        lambda pairs: pd.DataFrame(pairs, columns=["same", "same"], index=[5, 2]),
        lambda pairs: pl.DataFrame(pairs, orient="row"),
        pd.Series,
    ],
)
def test_pairs(container):
    assert check_pairs(container(PAIRS)) == (["a b", "e"], ["c d", "f g"])
    assert holds_pairs(container(PAIRS))
    assert {"a b", "c d", "e", "f g"} <= set(map(str, gather_texts(container(PAIRS))))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (["ab", "cd"], "pair of texts.*'ab' at position 0"),
        ([("a", "b"), ("a", "b", "c")], "3 items at position 1"),
        (np.array([["a", "b", "c"]]), "two columns"),
        ([("a", "b"), ("a", None)], "position 1 of the second column"),
    ],
)
def test_what_is_not_pairs_is_explained(X, message):
    with pytest.raises(ValueError, match=message):
        check_pairs(X)
