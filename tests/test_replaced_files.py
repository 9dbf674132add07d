"""A file that is replaced is read again, also if it keeps its size and time, as after `cp -p`."""

import gc
import mmap
import os
import weakref

import pytest

from skmeta import (
    Embedding,
    MetaEmbedding,
    SIFPooler,
    Source,
    WordPooler,
    load_embedding,
    make_meta_pipeline,
)
from skmeta.formats._streams import Stream
from skmeta.meta import Retrofitter


def replace(path, text):
    new = path.with_name("new")
    new.write_text(text)
    os.utime(new, (0, 0))
    new.replace(path)
    return path


TABLE = Embedding(["a", "b", "c"], [[1, 0, 0], [0, 1, 0], [0, 0, 1]])


def test_word_counts(tmp_path):
    def weights(text):
        path = replace(tmp_path / "counts.txt", text)
        pooler = SIFPooler(TABLE, word_frequencies=path, n_removed_components=0)
        return pooler.fit(["a b"]).transform(["a b"])[0]

    assert weights("a 900\nb 100\n").argmax() == 1
    assert weights("a 100\nb 900\n").argmax() == 0


def test_a_file_that_a_step_reads(tmp_path):
    def nearest_to_a(text):
        method = make_meta_pipeline("average")
        method.steps.append(("retrofit", Retrofitter(replace(tmp_path / "lexicon.txt", text))))
        return MetaEmbedding([TABLE], method).fit().to_embedding().most_similar("a")[0][0]

    assert nearest_to_a("a b\n") == "b"
    assert nearest_to_a("a c\n") == "c"


def test_a_file_that_is_overwritten_while_it_is_read(tmp_path, monkeypatch):
    TABLE.save(path := tmp_path / "a.vec")
    verify = Stream.verify
    monkeypatch.setattr(Stream, "verify", lambda self: (verify(self), path.write_text("b 1 2")))
    with pytest.raises(OSError, match=r"a\.vec was changed while it was in use"):
        load_embedding(path)


@pytest.mark.parametrize("merge", [False, True])
def test_a_file_is_mapped_only_while_it_is_in_use(tmp_path, merge):
    TABLE.save(path := tmp_path / "a.safetensors")
    source = Source(path, mmap=True)
    model = WordPooler(MetaEmbedding([source, TABLE], "average") if merge else source).fit(["a b"])
    model.transform(["b c"])
    assert source.load() is source.load()
    memory = source.load().vectors
    while not isinstance(memory, mmap.mmap):
        memory = memory.obj if isinstance(memory, memoryview) else memory.base
    mapped = weakref.ref(memory)
    del model, memory
    gc.collect()
    assert mapped() is None


@pytest.mark.skipif(os.name != "posix", reason="a mapped file cannot be replaced")
def test_a_mapped_file_is_read_again_once_it_is_replaced(tmp_path):
    TABLE.save(path := tmp_path / "a.safetensors")
    first = Source(path, mmap=True).load()
    Embedding(["z"], [[1]]).save(path)
    assert list(Source(path, mmap=True).load().words) == ["z"]
    assert first["a"].tolist() == [1, 0, 0]
