"""Compression, archives, and files that are something else."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import tarfile
import threading
import zipfile

import numpy as np
import pytest

from skmeta import Embedding
from skmeta.embedding._io import read_embedding
from skmeta.formats import VectorFileError

TEXT = b"cat 0.5 -1\ndog 2 0.25\n"
README = b"These vectors were trained in 2014\non a large corpus.\nSee the licence.\n"
LONG_TEXT = "".join(f"w{row} {row * 0.37} {row**2}\n" for row in range(20_000)).encode()


def as_zip(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def as_tar(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return content.getvalue()


def as_tar_gz(members):
    return gzip.compress(as_tar(members))


ARCHIVES = [as_zip, as_tar, as_tar_gz]
PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zip": lambda data: as_zip({"README": README, "__MACOSX/._v": TEXT, "v": data}),
    "tar": lambda data: as_tar({"README": README, "../../v": data}),
    "tar.gz": lambda data: as_tar_gz({"v": data, "LICENSE": README}),
    "gzip in zip": lambda data: as_zip({"v.gz": gzip.compress(data)}),
    "two gzip streams": lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:]),
}


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("format", ["word2vec-text", "word2vec-binary", "native"])
def test_every_format_in_every_wrapping(read, tmp_path, packer, format):
    embedding = Embedding(["cat", "dog"], [[0.5, -1], [2, 0.25]])
    embedding.save(tmp_path / "plain", format)
    assert read(PACKERS[packer]((tmp_path / "plain").read_bytes()))._digest == embedding._digest
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plain", "vectors.dat"]


@pytest.mark.parametrize("archive", ARCHIVES)
def test_choosing_a_member(rows, archive):
    content = archive({"README": README, "50d.txt": TEXT, "sub/1d.txt": b"rat 1\n"})
    with pytest.raises(VectorFileError, match=r": '50d.txt', 'sub/1d.txt'\. .*member="):
        rows(content)
    assert rows(content, member="sub/1d.txt") == rows(content, member="1d.txt") == {"rat": [1]}
    with pytest.raises(VectorFileError, match="Choose from 'a/v', 'b/v'"):
        rows(archive({"a/v": TEXT, "b/v": TEXT}), member="v")
    with pytest.raises(VectorFileError, match=r"no member 'x'.*'50d\.txt'"):
        rows(content, member="x")
    with pytest.raises(VectorFileError, match="nothing that looks like word vectors"):
        rows(archive({"README": README, "LICENSE": README}))
    with pytest.raises(VectorFileError, match=r"\(member 'v'\), line 3"):
        rows(archive({"v": TEXT + b"rat 1\n"}))


def test_member_of_a_plain_file(rows):
    with pytest.raises(VectorFileError, match="no zip or tar"):
        rows(TEXT, member="v")


@pytest.mark.parametrize("packer", ["gzip", "bzip2", "xz", "zip", "tar", "tar.gz"])
def test_truncated_download(read, packer):
    content = PACKERS[packer](LONG_TEXT)
    for length in (len(content) // 2, 600):
        with pytest.raises(VectorFileError, match="truncated"):
            read(content[:length])


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_max_words_does_not_need_the_end(read, n_jobs):
    assert len(read(gzip.compress(LONG_TEXT, 1)[:-5000], max_words=10, n_jobs=n_jobs)) == 10


@pytest.mark.parametrize("packer", ["gzip", "tar.gz"])
def test_checksum_is_read_even_after_the_vectors_end(read, fasttext_bytes, packer):
    content = bytearray(PACKERS[packer](fasttext_bytes(["a"], np.ones((3, 2))) + bytes(200_000)))
    content[-6] ^= 1
    with pytest.raises(VectorFileError, match=r"damaged.*CRC"):
        read(bytes(content))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[gzip.compress(TEXT)])
    writer.start()
    assert read_embedding(pipe).words == ["cat", "dog"]
    writer.join()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \r\n", "is empty"),
        (b"\xef\xbb\xbf", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"\n<!DOCTYPE html>\n<title>Error 404", "HTML.*browser"),
        (b"<html><body>Quota exceeded", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 12\n", "git lfs pull"),
        *[(pickle.dumps({"cat": [1.0]}, protocol), "pickle") for protocol in (0, 2, 5)],
        (b"\x93NUMPY\x01\x00", "NumPy"),
        (b"\x28\xb5\x2f\xfd\x00", "Zstandard"),
        (bytes(range(256)), "binary file"),
        (b'x\x02\0\0\0\0\0a{"shape":[9,3]} 4', "binary file"),
        (gzip.compress(as_zip({"v": TEXT})), "Unpack it first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named(read, content, message):
    with pytest.raises(VectorFileError, match=rf"vectors\.dat.*{message}"):
        read(content)


@pytest.mark.parametrize("format", ["word2vec-text", "word2vec-binary", "fasttext", "native"])
def test_a_wrong_format_is_refused(read, format):
    with pytest.raises(VectorFileError, match="format='auto'"):
        read(TEXT, format=format)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_embedding(tmp_path / "absent.vec")
    with pytest.raises(IsADirectoryError):
        read_embedding(tmp_path)
