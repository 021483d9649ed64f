"""A damaged file is never used, and is computed again."""

import hashlib
import http.server
import threading
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import eigenwalk
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.store.parquet import is_intact, open_file, write_table


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


def test_every_flipped_bit_and_every_cut_is_found(tmp_path):
    table, path = pa.table({"x": np.arange(20.0)}), tmp_path / "file.parquet"
    write_table(path, table, "scores", {"value": 0.25})
    whole = path.read_bytes()
    assert is_intact(path) and pq.read_table(path, page_checksum_verification=True).equals(table)
    for at in range(len(whole)):
        path.write_bytes(whole[:at])
        assert not is_intact(path, thorough_up_to=0)
        path.write_bytes(whole)
        flip(path, at)
        assert not is_intact(path)
        try:
            file, header = open_file(path, "scores")
        except InputError:
            continue
        assert file.read().equals(table) and header["value"] == 0.25, "only the seal's own name may be hit"


def test_damaged_files_of_every_kind_come_back_the_same(here):
    server = http.server.HTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=here.folder)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sha256 = hashlib.sha256((here.folder / "edges.tsv").read_bytes()).hexdigest()
    here.study(f"""
        graphs: {{g: {{url: "http://127.0.0.1:{server.server_port}/edges.tsv", sha256: {sha256}, labels: labels.tsv}}}}
        methods: {{laplacian: {{dim: 2}}, node2vec: {{dim: 4, walks: 2, length: 10}}}}
        tasks: {{clustering: {{}}, link_prediction: {{}}}}
    """)
    here.run()
    server.shutdown()
    digests, files = here.digests(), sorted(here.cached())
    (download,) = here.output.glob("downloads/*/edges.tsv")
    for path in (download, *(here.output / each for each in files[::2]), *here.output.glob("cache/published/*.json")):
        path.write_bytes(path.read_bytes()[:-10])
    for path in files[1::2]:
        flip(here.output / path, 60)
    for path in here.output.glob("cache/embeddings/*/*"):
        with pytest.raises(InputError, match="damaged"):
            eigenwalk.load_embedding(path)
    assert here.command("status").split("total")[1].split()[1] == str(len(files) + 1)
    assert here.run().count("is damaged") == len(files) + 1
    assert here.digests() == digests
