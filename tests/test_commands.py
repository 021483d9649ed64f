"""The commands that run no study."""

import json
import subprocess
import sys

import pytest
from studies_on_disk import clique_labels, two_cliques

from eigenwalk.catalog import METHODS
from eigenwalk.cli.main import main, parse
from eigenwalk.study.config import load_study


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a: #b.tsv").write_text(two_cliques())
    (tmp_path / "labels.tsv").write_text(clique_labels())
    return tmp_path


def test_init_writes_a_study_that_loads_and_replaces_none(folder, capsys):
    assert main(["init", "--directed", "a: #b.tsv", "--labels", "labels.tsv"]) == 0
    study = load_study(folder / "study.yaml")
    assert study.graphs["a: #b"].options["directed"] and "classification" in study.tasks
    written = (folder / "study.yaml").read_text()
    assert main(["init"]) == 2 and "exists" in capsys.readouterr().err
    assert (folder / "study.yaml").read_text() == written


def test_inspect_counts(folder, capsys):
    assert main(["inspect", "a: #b.tsv"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert all(fact in lines for fact in (["nodes", "12"], ["edges", "31"], ["directed", "false"], ["components", "1"]))
    assert main(["inspect", "absent.tsv"]) == 2 and "absent.tsv" in capsys.readouterr().err


def test_methods_and_schema_cover_every_method(capsys):
    main(["methods"])
    listed = capsys.readouterr().out
    assert all(f"{name} (method)" in listed for name in METHODS) and "window: 10" in listed
    main(["schema"])
    assert json.loads(capsys.readouterr().out)["properties"]["methods"]["properties"].keys() == METHODS.keys()


@pytest.mark.parametrize("words", ["s.yaml --cores 2 -n", "--cores 2 -n s.yaml", "--cores 2 s.yaml -n"])
def test_unknown_flags_go_to_snakemake(words):
    arguments = parse(["run", *words.split()])
    assert (str(arguments.study), arguments.snakemake) == ("s.yaml", ["--cores", "2", "-n"])


def test_inspect_says_how_it_read_and_passes_options_to_the_labels(folder, capsys):
    (folder / "e.csv").write_text("from,to,n\nИван,Пётр,2\nПётр,Пётр,1\nОльга,-,1\n", "cp1251")
    (folder / "l.csv").write_text("id,a,b\nИван,x,x\nПётр,x,y\n", "cp1251")
    options = ["e.csv", "--labels", "l.csv", "--encoding", "cp1251", "--labels-column", "b", "--missing"]
    assert main(["inspect", *options, '["-"]']) == 0
    said = capsys.readouterr().out
    line = (
        "edgelist in cp1251; source and target in columns from and to; weights from n; undirected; not bipartite; "
        "1 row with a missing node dropped, 1 self-loop dropped"
    )
    assert line in said and ["classes", "2"] in [each.split() for each in said.splitlines()]
    assert main(["init", *options, "-"]) == 0 and line in capsys.readouterr().out
    assert load_study(folder / "study.yaml").graphs["e"].labels.options["encoding"] == "cp1251"


def test_init_on_points_writes_a_study_of_points(folder, capsys):
    (folder / "p.csv").write_text("x,y,group\n" + "".join(f"{at}00.5,{at % 3}.25,{at // 6}\n" for at in range(1, 12)))
    assert main(["init", "p.csv"]) == 0 and "`points:`" in capsys.readouterr().out
    entry = load_study(folder / "study.yaml").graphs["p"]
    assert entry.options["label_column"] == "group" and entry.sweep.points[0]["sigma"] == "auto"


def test_a_node_list_takes_options_in_a_study(folder):
    (folder / "study.yaml").write_text(
        'graphs: {g: {path: "a: #b.tsv", node_list: {path: labels.tsv, id_column: 1}}}\nmethods: {laplacian: {}}'
    )
    assert load_study(folder / "study.yaml").graphs["g"].options["node_list_options"] == {"id_column": 1}


def test_init_writes_the_likeliest_answers_into_the_study_but_repairs_no_fault(folder, capsys):
    (folder / "e.csv").write_text("user,item,minutes\n1,1,5\n1,2,3\n2,1,4\n3,2,4\n")
    (folder / "l.csv").write_text("user,class\n1,1\n2,2\n3,unknown\n")
    (folder / "foes.csv").write_text("from,to,weight\na,b,1\nb,c,-1\n")
    assert main(["init", "foes.csv"]) == 2 and "`negative_weights: drop`" in capsys.readouterr().err
    assert main(["init", "e.csv", "--labels", "l.csv"]) == 0 and "`weight: minutes`" in capsys.readouterr().out
    entry = load_study(folder / "study.yaml").graphs["e"]
    assert (entry.options["weight"], entry.options["bipartite"]) == (False, True)
    assert entry.labels.options["missing"] == "unknown"


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("run edges.csv --labels labels.csv", "`eigenwalk init edges.csv` writes a study"),
        ("status edges.csv", "`eigenwalk init edges.csv` writes a study"),
        ("tables --forse", "unknown flag --forse. Did you mean --force?"),
        ("inspect", "required: file. See `eigenwalk inspect --help`"),
        ("embed edges.csv -o x.csv --walk-length 5", "Did you mean 'length'?"),
        ("embed edges.csv -o x.csv --num-walks 5", "Did you mean 'walks'?"),
        ("embed edges.csv -o x.csv --vector-size 5", "Did you mean 'dim'?"),
    ],
)
def test_a_mistake_gets_one_line_of_advice(tmp_path, monkeypatch, capsys, words, advice):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("a,b\nb,c\n")
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(words.split()))
    (line,) = capsys.readouterr().err.splitlines()
    assert advice in line


def test_a_mistyped_flag_for_snakemake_gets_one_line_of_advice(tmp_path):
    (tmp_path / "study.yaml").touch()
    done = subprocess.run(
        [sys.executable, "-m", "eigenwalk", "run", "--coers", "2"], cwd=tmp_path, capture_output=True, text=True
    )
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 2 and "unknown flag --coers. Did you mean --cores?" in line
