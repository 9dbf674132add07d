import gc
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

from skmeta import load_embedding
from skmeta.embedding import Pieces
from skmeta.models import _chunk_memo
from skmeta.models._chunk_memo import rows_of_texts


@pytest.fixture
def pieces():
    return Pieces(load_embedding("builtin:en")._pieces.stored)


def batch(seed):
    draw = random.Random(seed)
    parts = [*"  ,.é我😀\n\0", "the ", "cat ", "Passcode", "x" * 30, str(seed)]
    return ["".join(draw.choices(parts, k=draw.randrange(9))) for _ in range(60)]


def check(pieces, texts):
    rows, bounds = rows_of_texts(pieces, texts)
    for text, start, stop in zip(texts, bounds[:-1], bounds[1:], strict=True):
        assert_array_equal(rows[start:stop], [row for _, row, _ in pieces.with_spans(text)])


@pytest.mark.parametrize("n_threads", [1, 3])
def test_later_batches_get_the_tokenizers_own_pieces(pieces, n_threads):
    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(lambda seed: check(pieces, batch(seed % 7)), range(20)))


def test_a_known_chunk_is_not_cut_again(pieces, monkeypatch):
    rows_of_texts(pieces, batch(0))
    monkeypatch.delattr(Pieces, "of_new_chunks")
    check(pieces, batch(0)[::-1])


def test_an_interrupt_spoils_no_later_batch(pieces, monkeypatch):
    def interrupt(chunks):
        raise KeyboardInterrupt

    rows_of_texts(pieces, batch(0))
    with monkeypatch.context() as patch:
        patch.setattr(pieces, "of_new_chunks", interrupt)
        with pytest.raises(KeyboardInterrupt):
            rows_of_texts(pieces, batch(1))
    check(pieces, batch(1))


def test_a_memo_past_its_limit_is_dropped(pieces, monkeypatch):
    monkeypatch.setattr(_chunk_memo, "_MAX_MEMO_BYTES", 1000)
    check(pieces, batch(0))
    assert not _chunk_memo._idle_memos[pieces]


def test_a_memo_goes_with_its_tokenizer(pieces):
    gc.collect()
    n_before, other = len(_chunk_memo._idle_memos), Pieces(pieces.stored)
    rows_of_texts(other, batch(0))
    assert len(_chunk_memo._idle_memos) == n_before + 1
    del other
    assert len(_chunk_memo._idle_memos) == n_before
