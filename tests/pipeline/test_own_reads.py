"""A user's method is run again when a file in the study's folder has changed, however it is opened."""

import os
import py_compile
import shutil
import textwrap

import pytest
from studies_on_disk import copy_of_checkout

import eigenwalk
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.study.config import load_study

TOOL = """
    import sys
    sys.path.insert(0, "lib")
    import helper
    scale = helper.SCALE * float(open("scale" + ".txt").read())
    open(sys.argv[2], "w").write("".join(f"{node} {scale}\\n" for node in range(12)))
"""
FILES = {"lib/helper.py": "SCALE = 1", "scale.txt": "1", "parts/a": "1", "tool.py": TOOL}
FILES |= {"scale.md": "1", ".hidden/scale": "1", "other.tsv": "0 1", "../outside/scale": "1"}
FILES["bin/run.sh"] = '#!/bin/sh\n# A comment\necho ran >> log.txt\nexec sh "$(dirname "$0")/inner.sh" "$@"\n'
FILES["bin/inner.sh"] = 'for node in $(seq 0 11); do echo $node $(( 1 * $(cat scale.txt) )); done > "$2"\n'
FILES |= {"settings.json": '{"file": "scale.md"}', "results/prior": "1", "wrapper.sh": 'sh ../inner.sh "$@"'}
FILES |= {"first/tables/scores.csv": "1", "first/.eigenwalk/study": "", "../inner.sh": FILES["bin/inner.sh"]}
SHELL = """[sh, -c, 'seq -f "%g $(cat FILE)" 0 11 > $1', '{edges}', '{vectors}']"""
HELPER, SCALE, PART = ("lib/helper.py", "SCALE = 2"), ("scale.txt", "2"), ("parts/a", "2")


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
    return eigenwalk.load_embedding(pool.output / plan.embeddings[0].path).vectors.max(), any(
        job.rule == "embed_graph" for job in due
    )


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
    here.study(f"""
        graphs: {{g: edges.tsv, other: other.tsv}}
        tasks: {{}}
        methods: {{m: {method[:-1]}, only: g}}}}
    """)


@pytest.mark.xdist_group("reads")
@pytest.mark.parametrize(
    ("method", "edit"),
    [
        ("sys.path.insert(0, os.path.dirname(__file__) + '/lib')\nfrom helper import SCALE as scale", HELPER),
        ("tempfile.TemporaryFile()\nscale = read('scale' + '.txt')", SCALE),
        ("scale = float(pyarrow.OSFile('scale.txt').read())", SCALE),
        ("scale = float(pyarrow.OSFile(folder + '/a').read())", PART),
        ("scale = float(pyarrow.OSFile(f'{chr(112)}arts/a').read())", PART),
        ("scale = float(pyarrow.OSFile('scale.md').read())", ("scale.md", "2")),
        ("name = '.hidden'\nscale = float(pyarrow.OSFile(f'{name}/scale').read())", (".hidden/scale", "2")),
        ("name = 'her'\nscale = float(pyarrow.OSFile(f'ot{name}.tsv').read()[2:])", ("other.tsv", "0 2")),
        ("scale = read(glob.glob('sc*.md')[0]) if {'other': 1} else 0", ("scale.md", "2")),
        ("scale = read(eval(open('settings.json').read())['file'])", ("scale.md", "2")),
        ("scale = read('first/tables/scores.csv')", ("first/tables/scores.csv", "2")),
        ("scale = read('results/prior')", ("results/prior", "2")),
        ("{command: 'sh wrapper.sh {edges} {vectors}'}", ("../inner.sh", FILES["bin/inner.sh"].replace("1 *", "2 *"))),
        ("scale = sum(map(read, glob.glob('par' + 'ts/*')))", ("parts/b", "1")),
        ("scale = 1 + os.path.exists('later.json')", ("later.json", "")),
        ("try: scale = read('later')\nexcept OSError: scale = 1", ("later", "2")),
        (
            "scale = multiprocessing.get_context('spawn').Pool(1).apply(eval, ['int(open(\"parts/\" \"a\").read())'])",
            PART,
        ),
        (f"{{command: {SHELL.replace('FILE', '../o*/s*')}, depends: ../outside}}", ("../outside/scale", "2")),
        ("subprocess.run('cp scale.txt out.txt', shell=True)\nscale = read('out.txt')", SCALE),
        ("{command: 'python tool.py {edges} {vectors}'}", HELPER),
        ("{command: 'python tool.py {edges} {vectors}'}", SCALE),
        ("{command: 'bin/run.sh {edges} {vectors}'}", SCALE),
        ("{command: 'bin/run.sh {edges} {vectors}'}", ("bin/inner.sh", FILES["bin/inner.sh"].replace("1 *", "2 *"))),
        ("scale = float(subprocess.check_output('cat parts/*', shell=True))", PART),
        (f"{{command: {SHELL.replace('FILE', 'par*/a')}}}", PART),
    ],
)
def test_an_edit_to_what_is_read_gives_new_vectors(here, pool, method, edit):
    prepare(here, method)
    py_compile.compile(here.folder / HELPER[0])
    assert embed(pool, here.folder) == (1, True)
    for name in ("notes.md", "paper/main.tex", "slurm-1.out", ".git/index", "env/pyvenv.cfg"):
        here.write(name, "unrelated")
    here.write("first.yaml", "graphs: {}\nmethods: {}")
    here.write(HELPER[0], "SCALE = 1  # A comment")
    here.write("study.yaml", (here.folder / "study.yaml").read_text() + "display: {digits: 2}")
    if edit[0] != "other.tsv":
        here.write("other.tsv", "1 3")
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


@pytest.mark.xdist_group("reads")
def test_an_edit_while_the_method_runs_is_not_taken_for_what_it_read(here, pool):
    prepare(here, "scale = read('scale.txt')\nif scale == 1: pyarrow.OSFile('scale.txt', 'w').write(b'2')")
    assert [embed(pool, here.folder) for _ in range(3)] == [(1, True), (2, True), (2, False)]
    here.write("scale.txt", "1")
    assert embed(pool, here.folder) == (1, True)


@pytest.mark.xdist_group("reads")
def test_what_a_method_has_written_counts_once_someone_else_changes_it(here, pool):
    prepare(here, "os.path.exists('saved') or print(1, file=open('saved', 'w'))\nscale = read('saved')")
    assert [embed(pool, here.folder) for _ in range(2)] == [(1, True), (1, False)]
    here.write("saved", "2")
    assert embed(pool, here.folder) == (2, True)


def test_a_method_that_calls_eigenwalk_follows_its_defaults(here, tmp_path):
    env, package = copy_of_checkout(tmp_path / "checkout")
    here.write("mine.py", "import eigenwalk\ndef embed(graph): return eigenwalk.walk(graph, walks=1)")
    here.study("graphs: {g: edges.tsv}\nmethods: {m: {function: 'mine.py:embed'}}\ntasks: {}").run(env=env)
    declared = package / "catalog/walks.py"
    declared.write_text(declared.read_text().replace("Field(80,", "Field(7,"))
    here.run(env=env)
    assert eigenwalk.load_results(here.output).embedding("g", "m").vectors.shape == (12, 7)


def test_the_workers_of_a_pool_are_seeded_and_may_retire(here, pool):
    draw = "with multiprocessing.Pool(1, maxtasksperchild=1) as pool:\n"
    draw += "    scale = sum(pool.map(eval, ['__import__(\"numpy\").random.rand()'] * 3, 1))"
    prepare(here, draw)
    first = embed(pool, here.folder)
    shutil.rmtree(here.output / "cache")
    assert embed(pool, here.folder) == first


def test_an_output_in_the_studys_own_folder_is_no_edit(here):
    here.write("mine.py", "def embed(graph): return graph.adjacency")
    here.study("output: .\ngraphs: {g: edges.tsv}\nmethods: {m: {function: 'mine.py:embed'}}\ntasks: {}").run()
    assert "Nothing to be done" in here.run()
