"""A user's method is run again when what it really reads has changed, and only then."""

import os
import py_compile
import shutil
import textwrap

import pytest

import eigenwalk
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.study.config import load_study

TOOL = """
    import sys
    sys.path.insert(0, "../lib")
    import helper
    scale = helper.SCALE * float(open("scale" + ".txt").read())
    open(sys.argv[2], "w").write("".join(f"{node} {scale}\\n" for node in range(12)))
"""
FILES = {"../lib/helper.py": "SCALE = 1", "scale.txt": "1", "parts/a": "1", "tool.py": TOOL}
FILES["bin/run.sh"] = '#!/bin/sh\n# See notes.txt\necho ran >> log.txt\nexec sh "$(dirname "$0")/inner.sh" "$@"\n'
FILES["bin/inner.sh"] = 'for node in $(seq 0 11); do echo $node $(( 1 * $(cat scale.txt) )); done > "$2"\n'
HELPER, SCALE, PART = ("../lib/helper.py", "SCALE = 2"), ("scale.txt", "2"), ("parts/a", "2")


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    yield (shared := WorkerPool(tmp_path_factory.getbasetemp()))
    shared.close()


def embed(pool, folder):
    """The embedding's value, and whether it had to be computed."""
    plan = make_plan(load_study(folder / "study.yaml"))
    pool.output = plan.study.output
    due = [job for path, job in plan.jobs.items() if not (pool.output / path).exists()]
    for job in due:
        assert (ending := pool.run(job, 1)).status == "done", ending.message
    return eigenwalk.load_embedding(pool.output / plan.embeddings[0].path).vectors.max(), bool(due)


def prepare(here, method):
    for name, text in FILES.items():
        here.write(name, text)
    (here.folder / "bin/run.sh").chmod(0o755)
    if not method.startswith("{"):
        here.write("mine.py", "import glob, multiprocessing, os, subprocess, sys, tempfile, pyarrow\n"
            "def read(name): return float(open(name).read())\n"
            f"def embed(graph, folder):\n{textwrap.indent(method, '    ')}\n"
            "    print('ran', file=open('log.txt', 'a'))\n    return [[scale]] * 12")  # fmt: skip
        method = f"{{function: 'mine.py:embed', folder: {'parts' if 'folder' in method else 'none'}}}"
    here.study(f"graphs: {{g: edges.tsv}}\ntasks: {{}}\nmethods: {{m: {method}}}")


@pytest.mark.xdist_group("reads")
@pytest.mark.parametrize(
    ("method", "edit"),
    [
        ("sys.path.insert(0, os.path.dirname(__file__) + '/../lib')\nfrom helper import SCALE as scale", HELPER),
        ("tempfile.TemporaryFile()\nscale = read('scale' + '.txt')", SCALE),
        ("scale = float(pyarrow.OSFile('scale.txt').read())", SCALE),
        ("scale = float(pyarrow.OSFile(folder + '/a').read())", PART),
        ("scale = sum(map(read, glob.glob('par' + 'ts/*')))", ("parts/b", "1")),
        ("scale = 1 + os.path.exists('later.json')", ("later.json", "")),
        ("try: scale = read('later')\nexcept OSError: scale = 1", ("later", "2")),
        (
            "scale = multiprocessing.get_context('spawn').Pool(1).apply(eval, ['int(open(\"parts/\" \"a\").read())'])",
            PART,
        ),
        ("subprocess.run('cp scale.txt out.txt', shell=True)\nscale = read('out.txt')", SCALE),
        ("{command: 'python tool.py {edges} {vectors}'}", HELPER),
        ("{command: 'python tool.py {edges} {vectors}'}", SCALE),
        ("{command: 'bin/run.sh {edges} {vectors}'}", SCALE),
        ("{command: 'bin/run.sh {edges} {vectors}'}", ("bin/inner.sh", FILES["bin/inner.sh"].replace("1 *", "2 *"))),
        ("scale = float(subprocess.check_output('cat parts/*', shell=True))", PART),
        ("{command: [sh, -c, 'seq -f \"%g $(cat par*/a)\" 0 11 > $1', '{edges}', '{vectors}'], depends: .}", PART),
    ],
)
def test_an_edit_to_what_is_read_gives_new_vectors(here, pool, method, edit):
    prepare(here, method)
    py_compile.compile(here.folder / HELPER[0])
    assert embed(pool, here.folder) == (1, True)
    if "depends" not in method:
        here.write("notes.txt", "unrelated")
        here.write(HELPER[0], "SCALE = 1  # A comment")
    assert embed(pool, here.folder) == (1, False)
    here.write(*edit)
    os.utime(here.folder / edit[0], (0, 0))
    assert embed(pool, here.folder) == (2, True)
    assert embed(pool, here.folder) == (2, False)
    here.write(edit[0], FILES[edit[0]]) if edit[0] in FILES else (here.folder / edit[0]).unlink()
    assert embed(pool, here.folder) == (1, False)


@pytest.mark.xdist_group("reads")
def test_a_copy_of_the_project_keeps_its_cache_and_follows_its_own_files(here, pool, tmp_path_factory):
    prepare(here, "{command: 'python tool.py {edges} {vectors}'}")
    embed(pool, here.folder)
    copy = shutil.copytree(here.folder.parent, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True) / here.folder.name
    assert embed(pool, copy) == (1, False)
    (copy / HELPER[0]).write_text(HELPER[1])
    assert embed(pool, copy) == (2, True)
    shutil.rmtree(here.output / "cache/reads")
    assert embed(pool, here.folder) == (1, True)


@pytest.mark.xdist_group("reads")
def test_an_edit_while_the_method_runs_is_not_taken_for_what_it_read(here, pool):
    prepare(here, "scale = read('scale.txt')\nif scale == 1: pyarrow.OSFile('scale.txt', 'w').write(b'2')")
    assert [embed(pool, here.folder) for _ in range(3)] == [(1, True), (2, True), (2, False)]
