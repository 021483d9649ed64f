import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from eigenwalk.core.errors import InputError
from eigenwalk.readers.download import download, save_download
from eigenwalk.study.sources import Locator

MEMBERS = {"set/edges.txt": b"a b\n", "set/labels.txt": b"a 1\n", "../outside.txt": b"x"}


def packed(kind):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in MEMBERS.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for name, content in MEMBERS.items():
                entry = tarfile.TarInfo("./" + name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


SERVED = {"/plain": b"a b\n", "/zip": packed("zip"), "/tar": packed("tar"), "/encoded.gz": gzip.compress(b"a b\n")}


@pytest.fixture
def get(tmp_path, monkeypatch):
    """Fetches from a server on loopback. `get.requests` lists what that was asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            get.requests.append(self.path)
            self.send_response(200 if self.path in SERVED else 404)
            if self.path.startswith("/encoded"):
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(SERVED.get(self.path, b""))

        def log_message(self, *_):
            pass

    def get(path, member=None, sha256=None):
        sha256 = sha256 or hashlib.sha256(SERVED.get(path, b"")).hexdigest()
        fetched = download(f"http://127.0.0.1:{server.server_port}{path}", sha256, member, tmp_path / "archives")
        save_download(tmp_path / "file", fetched)
        return (tmp_path / "file").read_bytes()

    get.requests = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield get
        server.shutdown()


def test_a_file_is_fetched_once(get):
    assert get("/plain") == get("/plain") == b"a b\n"
    assert get.requests == ["/plain"]


@pytest.mark.parametrize("content", [SERVED["/encoded.gz"], b"a b\n"], ids=["the file", "its packing"])
def test_a_content_encoding_may_be_the_file_or_its_packing(get, content):
    assert get("/encoded.gz", sha256=hashlib.sha256(content).hexdigest()) == content


def test_an_address_that_cannot_be_fetched_is_refused_when_the_study_is_read(tmp_path):
    with pytest.raises(InputError, match="http or https"):
        Locator(tmp_path).take({"url": "ftp://example.org/edges.txt", "sha256": "0" * 64}, ("graphs", "g"))


@pytest.mark.parametrize("path", ["/zip", "/tar"])
def test_members_share_one_download_and_nothing_else_is_unpacked(get, tmp_path, path):
    assert {name: get(path, name) for name in MEMBERS} == MEMBERS
    assert get.requests == [path]
    assert not list(tmp_path.parent.rglob("outside.txt"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("/plain", None, "0" * 64), "checksum"),
        (("/encoded.gz", None, "0" * 64), "checksum"),
        (("/absent",), "404"),
        (("/zip", "edges.txt"), "no member.*set/edges.txt"),
        (("/plain", "edges.txt"), "zip or tar"),
    ],
)
def test_a_bad_download_is_refused_and_leaves_no_file(get, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        get(*arguments)
    assert not (tmp_path / "file").exists()
