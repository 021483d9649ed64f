"""Makes each kind of job, with its identity in its path. Asking twice for the same job gives one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from eigenwalk.catalog.declarations import CostModel, Method, Parameters, Task, linear_cost
from eigenwalk.catalog.walks import walking_cost
from eigenwalk.core.code import code_identity, digest
from eigenwalk.pipeline.plan.estimates import Costs, own_method_cost
from eigenwalk.pipeline.plan.job import FOLDERS, Job, derive_seed, slug
from eigenwalk.pipeline.plan.observed import find_change, record_path, state_of
from eigenwalk.study.graphs import GraphEntry, NodeFile
from eigenwalk.study.methods import MethodEntry
from eigenwalk.study.own_methods import OwnMethod
from eigenwalk.study.sources import Download, LocalFile, Source

STAGES = "eigenwalk.pipeline.stages"
_READERS = {
    "load_labels": "eigenwalk.readers.labels:read_labels",
    "load_features": "eigenwalk.readers.features:read_features",
}
_NAMED_IN_PATHS = ("dim", "variant", "p", "q", "walks", "length", "window", "mu", "sigma", "nodes", "train_fraction")


@dataclass(frozen=True, slots=True)
class GraphInstance:
    """One graph of a sweep. `replicate` is set if each replicate draws its own."""

    entry: GraphEntry
    point: dict[str, Any]
    replicate: int | None
    path: str
    labels: str | None
    node_split: str | None
    features: str | None

    @property
    def label(self) -> str:
        return _titled(self.entry.name, self.entry.sweep.label(self.point))


def _titled(name: str, setting: str) -> str:
    return f"{name} ({setting})" if setting else name


def _prefix(name: str, parameters: Mapping[str, Any], replicate: int | None) -> str:
    """Depends on values alone, never on what is swept: a longer sweep must not rename a file."""
    shown = "".join(f"-{key}{parameters[key]}" for key in _NAMED_IN_PATHS if key in parameters)
    return slug(name + shown) + ("" if replicate is None else f"-r{replicate}")


class JobFactory:
    def __init__(self, seed: int, output: Path) -> None:
        self.seed, self.output = seed, output
        self._state_of = cache(state_of)
        self.jobs: dict[str, Job] = {}
        self.costs: Costs = {}

    def add(
        self,
        rule: str,
        on: GraphInstance,
        prefix: str,
        label: str,
        stage: str,
        inputs: dict[str, str],
        arguments: dict[str, Any],
        cost: tuple[CostModel, Parameters] = (linear_cost, {}),
    ) -> str:
        """A job whose identity is its inputs, its arguments, and the code of its stage and `*function` arguments."""
        stage = f"{STAGES}.{stage}"
        functions = (stage, *(value for name, value in arguments.items() if name.endswith("function")))
        code = code_identity(*functions)
        path = f"{FOLDERS[rule]}/{slug(on.entry.name)}/{prefix}-{digest(stage, code, inputs, arguments)}.parquet"
        if path not in self.jobs:
            self.jobs[path] = Job(rule, path, label, stage, inputs, arguments, {}, on.path, functions, code)
            self.costs[path] = cost
        return path

    def graph(self, entry: GraphEntry, point: dict[str, Any], replicate: int | None) -> GraphInstance:
        options = entry.options | point
        if entry.generator:
            options["seed"] = derive_seed(self.seed, replicate, entry.generator.name, point)
        label = _titled(entry.name, entry.sweep.label(point))
        label += "" if replicate is None else f", replicate {replicate}"
        prefix = _prefix("graph", point, replicate)
        path = self._reading("load_graph", entry, prefix, f"graph {label}", entry.function, entry.files, options, None)

        def per_node(name: str, given: NodeFile | None, rule: str = "load_labels") -> str | None:
            if given is None:
                return None
            return self._reading(
                rule, entry, name, f"{name} of {label}", _READERS[rule], {"path": given.file}, given.options, path
            )

        labels, node_split = per_node("labels", entry.labels), per_node("node_split", entry.node_split)
        return GraphInstance(
            entry, point, replicate, path, labels, node_split, per_node("features", entry.features, "load_features")
        )

    def _reading(
        self,
        rule: str,
        entry: GraphEntry,
        prefix: str,
        label: str,
        function: str,
        files: Mapping[str, Source | None],
        options: dict[str, Any],
        graph: str | None,
    ) -> str:
        """A job on the user's files, which count by name (it can tell the format) and content, not by place."""
        stage = f"{STAGES}.graphs:{rule}"
        functions = (stage, function, *(() if graph else entry.readers))
        inputs = {name: self._download(file) for name, file in files.items() if isinstance(file, Download)}
        inputs |= {"graph": graph} if graph else {}
        local = {name: file for name, file in files.items() if isinstance(file, LocalFile)}
        contents = {name: (file.name, file.sha256) for name, file in local.items()}
        code = code_identity(*functions)
        given = {name: value for name, value in options.items() if value is not None}  # A new option renames nothing.
        identity = digest(function, code, given, inputs, contents)
        path = f"{FOLDERS[rule]}/{slug(entry.name)}/{prefix}-{identity}.parquet"
        places = {name: local[name].path if name in local else None for name in files if name not in inputs}
        arguments = {"function": function, "options": options, **places}
        sources = {file.path: file.sha256 for file in local.values()}
        self.jobs.setdefault(
            path, Job(rule, path, label, stage, inputs, arguments, sources, graph or path, functions, code)
        )
        return path

    def _download(self, file: Download) -> str:
        path = f"{FOLDERS['download_file']}/{digest(file.sha256, file.member)}/{slug(file.name[-70:])}"
        arguments = {"url": file.url, "sha256": file.sha256, "member": file.member}
        stage = f"{STAGES}.graphs:download_file"
        self.jobs.setdefault(
            path, Job("download_file", path, f"download of {file.public_url}", stage, arguments=arguments)
        )
        return path

    def split(self, on: GraphInstance, replicate: int, task: Task, settings: dict[str, Any]) -> str:
        assert task.splitter
        parameters = {name: settings[name] for name in (*task.splitter.parameters, *task.splitter.shared)}
        # Edges are held out whatever the labels are, so that a new label trains nothing again.
        of_nodes = {} if task.holds_out_edges else {"labels": on.labels, "node_split": on.node_split}
        inputs = {"graph": on.path} | {name: path for name, path in of_nodes.items() if path}
        seed = derive_seed(self.seed, replicate, "split" if task.holds_out_edges else task.name)
        arguments = {
            "function": task.splitter.function,
            "holds_out": task.splitter.holds_out,
            "seed": seed,
            "parameters": parameters,
        }
        rule, label = f"split_{task.splitter.holds_out}", f"{task.name} split of {on.label}, replicate {replicate}"
        return self.add(
            rule, on, _prefix("split", parameters, replicate), label, "graphs:split_graph", inputs, arguments
        )

    def embedding(
        self, on: GraphInstance, replicate: int, entry: MethodEntry, point: dict[str, Any], source: str
    ) -> tuple[str, str | None]:
        """The paths of the embedding of `source`, which is the graph or a split of it, and of its walks."""
        method = entry.method
        inputs = {"graph": source} | ({"features": on.features} if on.features and method.uses_features else {})
        where = f"{on.label if source == on.path else f'a split of {on.label}'}, replicate {replicate}"
        label = f"{_titled(entry.name, entry.sweep.label(point))} on {where}"
        arguments = {"seed": derive_seed(self.seed, replicate, "embedding"), "parameters": point}
        if isinstance(method, OwnMethod):
            return self._own_embedding(
                on, _prefix(entry.name, point, replicate), label, method, inputs, arguments
            ), None
        arguments |= {"function": method.function, "method": method.name}
        prefix = _prefix(method.name, point, replicate)
        cost = (method.cost, point)
        if method.kind != "walks":
            return self.add("embed_graph", on, prefix, label, "methods:embed_graph", inputs, arguments, cost), None
        walking, training = method.split_parameters(point)
        sampling = {"seed": derive_seed(self.seed, replicate, "walks"), "parameters": walking}
        walks_label = f"walks ({', '.join(f'{name}={value}' for name, value in walking.items())}) on {where}"
        walks_prefix, walks_cost = _prefix("walks", walking, replicate), (walking_cost, walking)
        walks = self.add(
            "sample_walks", on, walks_prefix, walks_label, "walks:sample_walks", inputs, sampling, walks_cost
        )
        inputs, arguments = inputs | {"walks": walks}, arguments | {"training": list(training)}
        return self.add("train_word2vec", on, prefix, label, "walks:train_word2vec", inputs, arguments, cost), walks

    def _own_embedding(
        self,
        on: GraphInstance,
        prefix: str,
        label: str,
        method: OwnMethod,
        inputs: dict[str, str],
        arguments: dict[str, Any],
    ) -> str:
        reads = method.reads_at(arguments["parameters"])
        arguments |= method.target | {"identity": reads.digests}
        if method.kind == "vectors":
            arguments["held_out"] = inputs["graph"] != on.path
        stage, cost = f"own_methods:embed_by_{method.kind}", (own_method_cost, arguments["parameters"])
        place = method.place if method.kind == "vectors" else method.place.resolve()
        while True:
            job = self.jobs[self.add("embed_graph", on, prefix, label, stage, inputs, arguments, cost)]
            if "place" in job.arguments:  # Another cell has the same job.
                return job.path
            change = None if method.kind == "vectors" else find_change(self.output, job.path, place, self._state_of)
            if change is None:
                break
            del self.jobs[job.path], self.costs[job.path]
            arguments["identity"] = [job.path, change]
        # Places are added once the path is fixed, so that moving the study keeps its cache.
        del job.arguments["identity"]
        job.arguments["place"], job.sources = str(place), reads.files
        if method.kind != "vectors":
            job.arguments |= {"results": str(self.output.resolve()), "record": record_path(job.path)}
            job.arguments["planned"], job.isolated = list(reads.files), True
        return job.path

    def score(
        self,
        on: GraphInstance,
        replicate: int,
        entry: MethodEntry,
        point: dict[str, Any],
        task: Task,
        settings: dict[str, Any],
        inputs: dict[str, str],
    ) -> str:
        """`inputs` holds the embedding and the split, where there are any."""
        inputs = inputs | {"graph": on.path} | ({"labels": on.labels} if on.labels and task.uses_labels else {})
        arguments: dict[str, Any] = {"seed": derive_seed(self.seed, replicate, task.name)}
        method, spent = entry.method, task.splitter.parameters if task.splitter else ()
        if entry.embeds:
            stage, cost = "methods:score_embedding", (task.cost, settings)
            arguments["function"] = task.function
        else:
            assert isinstance(method, Method)
            stage, cost = "methods:score_baseline", (method.cost, point)
            settings = {name: settings[name] for name in (*task.baseline_parameters, *spent)}
            arguments |= {"function": task.baseline_function, "baseline_function": method.function, "parameters": point}
        arguments["settings"] = {name: value for name, value in settings.items() if name not in spent}
        prefix = _prefix(
            f"{task.name}-{method.name if isinstance(method, Method) else entry.name}", settings, replicate
        )
        label = f"{task.name} of {_titled(entry.name, entry.sweep.label(point))} on {on.label}, replicate {replicate}"
        return self.add("score_method", on, prefix, label, stage, inputs, arguments, cost)
