import gzip
import hashlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from skmeta._utils.download import MAX_ATTEMPTS, TIMEOUT_S, download


@pytest.fixture
def target(tmp_path):
    return tmp_path / "new folder" / "vectors.bin"


def checksum(body, algorithm="sha256"):
    return f"{algorithm}:{hashlib.new(algorithm, body).hexdigest()}"


def break_off(server, target):
    server.cuts = [70_000] + [0] * MAX_ATTEMPTS
    with pytest.raises(OSError, match=r"broke off.*save it as"):
        download(server.url, target)
    assert not target.exists()
    server.ranges.clear()


@pytest.mark.parametrize("algorithm", ["md5", "sha256"])
def test_a_file_is_downloaded_once(server, target, algorithm):
    for _ in range(2):
        assert download(server.url, target, checksum=checksum(server.body, algorithm)) == target
    assert target.read_bytes() == server.body
    assert server.ranges == [None]
    assert [file for file in target.parent.iterdir() if file.suffix != ".lock"] == [target]


def test_a_redirect_is_followed(server, target):
    assert download(server.url.replace("file", "moved"), target).read_bytes() == server.body


def test_a_broken_transfer_resumes_by_itself(server, target):
    server.cuts = [2**17]
    assert download(server.url, target).read_bytes() == server.body
    assert server.ranges == [None, f"bytes={2**17}-"]


def test_a_later_call_resumes(server, target):
    break_off(server, target)
    assert download(server.url, target).read_bytes() == server.body
    assert server.ranges == ["bytes=70000-"]


def test_any_number_of_breaks_is_outlived_while_the_file_grows(server, target):
    server.cuts = [20_000] * 4 * MAX_ATTEMPTS
    assert download(server.url, target).read_bytes() == server.body


def test_a_server_that_always_starts_again_is_given_up(server, target):
    server.resumes, server.cuts = False, [20_000] * 4 * MAX_ATTEMPTS
    with pytest.raises(OSError, match="broke off"):
        download(server.url, target)
    assert len(server.ranges) == 1 + MAX_ATTEMPTS


def test_passing_failures_are_outlived_and_lasting_ones_named(server, target):
    server.failures = [503] * MAX_ATTEMPTS + [429, None, 502]
    with pytest.raises(OSError, match=r"503.*save it as"):
        download(server.url, target)
    assert download(server.url, target).read_bytes() == server.body


def test_the_server_sets_the_wait_within_reason(server, target, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    for seconds in (7, 86_400):
        server.failures, server.retry_after = [429], seconds
        download(server.url, target).unlink()
    assert waits == [7, TIMEOUT_S]


def test_a_whole_part_is_not_fetched_again(server, target, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(hashlib, "file_digest", interrupt)
        with pytest.raises(KeyboardInterrupt):
            download(server.url, target, checksum=checksum(server.body))
    assert download(server.url, target).read_bytes() == server.body
    assert server.ranges == [None, f"bytes={len(server.body)}-"]


@pytest.mark.parametrize("change", ["new version", "no ranges", "no version", "shorter"])
def test_parts_of_different_files_are_never_joined(server, target, change):
    if change == "no version":
        server.headers = {}
    break_off(server, target)
    server.body = b"short" if change == "shorter" else server.body[::-1]
    server.resumes = change != "no ranges"
    if change == "new version":
        server.headers = {"ETag": '"2"'}
    assert download(server.url, target).read_bytes() == server.body


def test_a_compressed_file_is_kept_as_published(server, target):
    server.body, server.headers = gzip.compress(b"a 1 2\n"), {"Content-Encoding": "gzip"}
    assert download(server.url, target).read_bytes() == server.body


def test_a_wrong_download_is_not_kept(server, target):
    with pytest.raises(OSError, match=f"has the checksum {checksum(server.body)}"):
        download(server.url, target, checksum=checksum(b"other"))
    assert not list(target.parent.glob("vectors*"))


def test_a_wrong_file_that_was_there_is_refused_but_kept(server, target):
    target.parent.mkdir()
    target.write_bytes(b"mine")
    with pytest.raises(OSError, match="Move or delete it"):
        download(server.url, target, checksum=checksum(server.body))
    assert target.read_bytes() == b"mine"
    target.unlink()
    assert download(server.url, target, checksum=checksum(server.body)).read_bytes() == server.body


def test_a_web_page_or_an_error_is_no_download(server, target):
    server.body = b"\n<!DOCTYPE html><title>Sign in</title>"
    with pytest.raises(OSError, match="need a browser"):
        download(server.url, target)
    with pytest.raises(OSError, match=r"404.*save it as"):
        download(server.url + "-absent", target)
    assert not target.exists()
    target.write_bytes(b"saved")
    assert download(server.url + "-absent", target).read_bytes() == b"saved"


def test_a_malformed_checksum_is_refused_first(server, target):
    with pytest.raises(ValueError, match="checksum must be"):
        download(server.url, target, checksum="d41d8cd98f00b204e9800998ecf8427e")
    assert not server.ranges


def test_concurrent_callers_share_one_download(server, target):
    with ThreadPoolExecutor(3) as pool:
        sizes = set(pool.map(lambda _: download(server.url, target).stat().st_size, range(3)))
    assert sizes == {len(server.body)}
    assert server.ranges == [None]
