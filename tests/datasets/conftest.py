import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skmeta.datasets import _dictionaries, _english, _folder


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def local_server(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root))
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield root, f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture(autouse=True)
def served(local_server, monkeypatch, tmp_path):
    """An empty folder, from which every download in these tests is served."""
    root, address = local_server
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    url = f"{address}/{tmp_path.name}/"
    monkeypatch.setattr(_folder, "PINNED_HOST", url)
    monkeypatch.setattr(_english, "GLUE_HOST", url)
    monkeypatch.setattr(_dictionaries, "MUSE_HOST", url)
    (root / tmp_path.name).mkdir()
    return root / tmp_path.name
