import json
import os
import re
import subprocess
import sys
import textwrap

import jsonschema
import pytest
from studies_on_disk import CHECKOUT, EIGENWALK

from eigenwalk import InputError
from eigenwalk.cli.describe import reference_page
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.study.config import build_study, load_study
from eigenwalk.study.schema import study_schema
from eigenwalk.study.yaml_file import read_yaml

KARATE = "graphs: {karate: {builtin: karate}}\n"
LAPLACIAN = "methods: {laplacian: {}}\n"
SHIPPED = [CHECKOUT / "config.yaml", *sorted((CHECKOUT / "studies").rglob("*.yaml"))]
LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12))


def load(tmp_path, text):
    (tmp_path / "edges.tsv").write_text("a\tb\n")
    (tmp_path / "mine.py").write_text("def embed(graph, dim): ...")
    (tmp_path / "study.yaml").write_text(textwrap.dedent(text))
    return load_study(tmp_path / "study.yaml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (KARATE + "methods:\n  node2vek: {}", ["line 3", "methods.node2vek", "Did you mean 'node2vec'"]),
        (KARATE + "methods:\n  node2vec:\n    dims: 3", ["line 4", "methods.node2vec.dims", "Did you mean 'dim'"]),
        (KARATE + "methods: {x: {method: Laplacian}}", ["methods.x.method", "Did you mean 'laplacian'"]),
        (KARATE + "methods: {node2vec: {p: [1, -1]}}", ["methods.node2vec.p", "not -1"]),
        (KARATE + "methods: {node2vec: {dim: true}}", ["methods.node2vec.dim", "not a number"]),
        (KARATE + "methods: {laplacian: {variant: symetric}}", ["Did you mean 'symmetric'"]),
        (KARATE + "methods: {laplacian: {dim: []}}", ["methods.laplacian.dim", "empty"]),
        (KARATE + "methods: {node2vec: {p: [1, 1.0]}}", ["methods.node2vec.p", "repeats"]),
        (KARATE + "methods:\n  laplacian: {}\n  laplacian: {}", ["line 4", "repeated key", "line 3"]),
        (KARATE + "methods: {laplacian: {only: [karat]}}", ["methods.laplacian.only", "Did you mean 'karate'"]),
        (KARATE + "methods: {jaccard: {}}", ["link_prediction"]),
        (KARATE + "methods: [laplacian]", ["methods"]),
        (KARATE + "methods: {m: {function: 'mine.py:embed', dims: 2}}", ["methods.m.dims", "Did you mean 'dim'"]),
        (KARATE + "methods: {m: {functoin: 'mine.py:embed'}}", ["Did you mean 'function'"]),
        (LAPLACIAN + "graphs: {g: ~nobodyx/a.csv}", ["no such file"]),
        (KARATE + "methods: {m: {function: 'mine.py:embd'}}", ["Did you mean 'embed'"]),
        (KARATE + "methods: {m: {command: 'python x {edges} {vectors}', dim: 2}}", ["never uses {dim}"]),
        (KARATE + LAPLACIAN + "tasks: {clusterin: {}}", ["tasks.clusterin", "Did you mean 'clustering'"]),
        (KARATE + LAPLACIAN + "replicate: 3", ["line 3", "Did you mean 'replicates'"]),
        (KARATE + LAPLACIAN + "output: edges.tsv", ["is a file"]),
        (KARATE, ["methods is required"]),
        (LAPLACIAN + "graphs: {g: {path: edge.tsv}}", ["graphs.g.path", "no such file", "Did you mean 'edges.tsv'"]),
        (LAPLACIAN + "graphs: {g: {pth: edges.tsv}}", ["Did you mean 'path'"]),
        (LAPLACIAN + "graphs: {g: {path: edges.tsv, label: x}}", ["Did you mean 'labels'"]),
        (LAPLACIAN + "graphs: {g: {path: edges.tsv, builtin: karate}}", ["exactly one"]),
        (LAPLACIAN + "graphs: {g: {url: 'https://example.org/g.txt'}}", ["graphs.g.sha256"]),
        (LAPLACIAN + "graphs:\n\tg: edges.tsv", ["line 3", "tabs"]),
        ("", ["graphs is required"]),
        (LAUGHS, ["expands to over"]),
        ("a: &a [*a]", ["expands to over"]),
        (KARATE + "methods: {node2vec: {p: N, q: N, dim: N}}".replace("N", str([*range(1, 200)])), ["1,000,000"]),
        (
            KARATE + LAPLACIAN + "expected: [{graph: karate, method: laplacian, task: clustering, metric: nmi, "
            "where: {dim: 3}, at_least: 0, source: x}]",
            ["expected.0.where.dim", "not 3"],
        ),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, words):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, text)
    assert all(word in str(refusal.value) for word in ["study.yaml", *words]), refusal.value


MANY = """\
methods:
  node2vec: {zeta: 1, p: -1, alpha: 2, only: [karat], dim: 0}
  leiden: {}
  mine: {function: "mine.py:embd"}
  leiden: {}
replicate: 3
tasks: {clusterin: {}, classification: {train_fraction: 7}}
expected:
  - {graph: g, method: leiden, task: clustering, metric: nmi, at_least: 0, source: x}
  - {graph: karate, method: leiden, task: clustering, metric: nmj, at_least: 0, source: x}
graphs:
  karate: {builtin: karate}
  g: {directed: maybe, path: edge.tsv, labels: {path: none.tsv, colum: 2}, sha256: abc}
  h: {genrate: lfr, nodes: 100}
figures: {metrics: nmii, dpi: 1}
seed: -1
"""


def mistakes_of(tmp_path, text):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, text)
    return re.findall(r"study.yaml, line (\d+): ([\w.]+):", str(refusal.value))


def test_several_mistakes_come_at_once_in_file_order(tmp_path):
    assert [" ".join(each) for each in mistakes_of(tmp_path, MANY)] == [
        *(f"2 methods.node2vec.{key}" for key in ("zeta", "p", "alpha", "only", "dim")),
        *("4 methods.mine.function", "5 methods.leiden", "6 replicate"),
        *("7 tasks.clusterin", "7 tasks.classification.train_fraction", "10 expected.1.metric"),
        *(f"13 graphs.g.{key}" for key in ("directed", "path", "labels.path", "labels.colum")),
        *("14 graphs.h.genrate", "15 figures.metrics", "15 figures.dpi", "16 seed"),
    ]


def test_a_misspelt_section_is_one_mistake_and_hides_no_other(tmp_path):
    text = "graph: {g: edges.tsv}\nmethods: {laplacian: {only: g, dims: 2}}"
    assert mistakes_of(tmp_path, text) == [("1", "graph"), ("2", "methods.laplacian.dims")]


def test_the_mistakes_do_not_depend_on_pythons_hashes(tmp_path):
    mistakes_of(tmp_path, MANY)
    runs = [
        subprocess.run(
            [*EIGENWALK, "status"], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True
        )
        for seed in "12"
    ]
    assert runs[0].returncode == 2 and b"19 mistakes" in runs[0].stderr and runs[0].stderr == runs[1].stderr


def test_names_stay_text_and_numbers_are_numbers(tmp_path):
    study = load(
        tmp_path,
        """\ufeff
        graphs: {no: edges.tsv, 007: edges.tsv, 2024_01: edges.tsv, 1.10: {path: edges.tsv, directed: no}}
        methods:
          node2vec: &shared {q: 1e-3, walks: 1e1, only: [007, no, 1.10]}
          short: {<<: *shared, method: node2vec, walks: 2}
        """,
    )
    assert list(study.graphs) == ["no", "007", "2024_01", "1.10"] and study.graphs["1.10"].options["directed"] is False
    assert study.methods["short"].graphs == ("no", "007", "1.10")
    assert [(each.sweep.points[0]["q"], each.sweep.points[0]["walks"]) for each in study.methods.values()] == [
        (0.001, 10),
        (0.001, 2),
    ]


def test_a_study_of_over_a_million_jobs_is_refused_before_planning(tmp_path):
    with pytest.raises(InputError, match="1,000,000"):
        make_plan(load(tmp_path, KARATE + LAPLACIAN + "replicates: 400000"))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_shipped_studies_load_and_fit_the_schema(path, request):
    needs_files = {"data": str(request.getfixturevalue("public_data"))} if "planetoid-" in path.read_text() else {}
    assert load_study(path, needs_files).methods
    jsonschema.validate(read_yaml(path)[0], study_schema())


@pytest.mark.parametrize("methods", [{"node2vec": {"dims": 2}}, {"node2vec": {"p": [-1]}}, {"x": {"method": "nope"}}])
def test_the_schema_finds_mistakes(methods):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"graphs": {"g": "edges.tsv"}, "methods": methods}, study_schema())


def test_the_generated_docs_are_current():
    assert (CHECKOUT / "docs" / "reference.md").read_text() == reference_page(), "run `make docs`"
    assert json.loads((CHECKOUT / "docs" / "study.schema.json").read_text()) == study_schema(), "run `make docs`"


def test_planning_imports_no_numeric_library():
    code = f"""
        import sys, pathlib
        from eigenwalk.study import config
        from eigenwalk.pipeline.plan import dag as plan
        from eigenwalk.pipeline.plan import publications
        publications.plan_publications(plan.make_plan(config.load_study(pathlib.Path({str(SHIPPED[0])!r}))))
        print(sorted(sys.modules.keys() & {{"numpy", "scipy", "pandas", "pyarrow", "numba"}}))
    """
    assert subprocess.check_output([sys.executable, "-c", textwrap.dedent(code)], text=True) == "[]\n"


@pytest.mark.parametrize("names", [{"prone": "Ours", "netmf": "Ours "}, {"prone": "netmf"}, {"a": "b"}])
def test_two_rows_or_columns_cannot_share_a_display_name(tmp_path, names):
    study = {"graphs": {name: {"builtin": "karate"} for name in "ab"}, "methods": {"prone": {}, "netmf": {}}}
    with pytest.raises(InputError, match=r"display\.names.*would both be shown as"):
        build_study(study | {"display": {"names": names}}, tmp_path)
