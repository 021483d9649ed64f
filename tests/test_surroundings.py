"""Other processes, containers and missing libraries."""

import pickle
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

import eigenwalk
from eigenwalk.catalog import GENERATORS
from eigenwalk.core.code import load_function
from eigenwalk.core.machine import memory_limit_mb
from eigenwalk.wiring.launch import snakemake_arguments

ARGUMENTS = {"SettingError": (("methods", 0), "wrong"), "DamagedError": (Path("file"),)}
ARGUMENTS |= dict.fromkeys(("Question", "PointsError"), ("file", "two readings", {"header": True}))


def test_every_error_crosses_processes():
    modules = [import_module(each.name) for each in pkgutil.walk_packages(eigenwalk.__path__, "eigenwalk.")]
    kinds = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    errors = [each for each in kinds if issubclass(each, Exception) and each.__module__.startswith("eigenwalk")]
    assert len(errors) > 5
    for kind in errors:
        error = kind(*ARGUMENTS.get(kind.__name__, ["wrong"]))
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), str(copy), vars(copy)) == (kind, str(error), vars(error))


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"memory.max": "700000000"}, 700),
        ("0::/job/step", {"job/memory.max": "600000000", "job/step/memory.max": "max"}, 600),
        ("4:memory:/docker/1\n1:cpu:/", {"memory/memory.limit_in_bytes": "500000000"}, 500),
        ("4:memory:/", {"memory/memory.limit_in_bytes": "9223372036854771712"}, None),
    ],
)
def test_a_control_groups_memory_limit_is_found(tmp_path, groups, files, expected):
    for name, text in {"../../../proc/self/cgroup": groups, **files}.items():
        (path := (tmp_path / "sys/fs/cgroup" / name).resolve()).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    assert memory_limit_mb(tmp_path) == expected


@pytest.mark.parametrize("flags", [[], ["--cores", "all"]])
def test_all_cores_are_those_that_joblib_allows(tmp_path, monkeypatch, flags):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    words = snakemake_arguments(tmp_path / "study.yaml", {}, flags, None)
    assert words[words.index("--cores") + 1] == "1"


def test_lfr_without_networkit_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "networkit", None)
    lfr = GENERATORS["lfr"]
    with pytest.raises(eigenwalk.InputError, match="pip install networkit"):
        load_function(lfr.function)(seed=0, **lfr.parameters(nodes=300).model_dump())
