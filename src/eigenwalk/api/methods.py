"""Running one method from Python. Each call plans the jobs of a study's first replicate, and runs them in memory."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from eigenwalk.api.calling import checked, plain, seed_and_threads, working_on
from eigenwalk.api.graphs import as_graph
from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.catalog.answers import ANSWERS, AnswerSettings, Count
from eigenwalk.catalog.declarations import Method, Parameters, Settings, Task
from eigenwalk.catalog.own import RETURNS
from eigenwalk.catalog.tasks import OWN_TASK
from eigenwalk.core.code import Code, External, load_function
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.pipeline.execute import Executor
from eigenwalk.pipeline.plan.answers import plan_answer
from eigenwalk.pipeline.plan.choices import Candidate
from eigenwalk.pipeline.plan.experiments import Cell, Experiment, PlannedScore
from eigenwalk.pipeline.plan.planner import GraphInstance, MemoryPlanner
from eigenwalk.study.graphs import GraphEntry
from eigenwalk.study.methods import MethodEntry
from eigenwalk.study.mistakes import require_known
from eigenwalk.study.own_methods import installed_methods
from eigenwalk.study.signatures import OFFERED
from eigenwalk.study.sweeps import Sweep
from eigenwalk.study.tasks import TaskEntry

if TYPE_CHECKING:
    import pandas as pd


def embed(
    graph: Any, method: str | Callable[..., Any], *, seed: int = 0, threads: int | None = None, **parameters: Any
) -> Embedding:
    """Compute a vector for every node of a graph.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph.
    method : str or function
        The name of a [method](reference.md#methods) that gives vectors, such as `"laplacian"` or `"node2vec"`, or
        [your own function](own-methods.md) of a graph.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.
    **parameters
        The method's parameters, such as `dim=32`. They have the same names and defaults as in a study file.

    Returns
    -------
    Embedding
        One row per node, in the order of `graph.nodes`.

    Notes
    -----
    A study derives a seed for each stage from its own, so its vectors differ from those of `embed` with that seed.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> embedding = eigenwalk.embed(networkx.karate_club_graph(), "laplacian", dim=2)
    >>> embedding.vectors.shape
    (34, 2)
    """
    if not isinstance(method, str) and not callable(method):
        raise InputError(f"a method is a name or a function, not a {type(method).__name__}")
    call = _Call(graph, method, None, parameters, seed, threads, _OneSeed)
    return call.run(call.experiment.embedding(), call.experiment.cell.method.name)


def score(
    graph: Any,
    method: Any,
    task: str | Callable[..., Any],
    *,
    seed: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> dict[str, float]:
    """Measure how well a method does at a task, such as classification or link prediction.

    With a method's name, the numbers are those of a study's first replicate. For intervals and tests, use `run`.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph. It must hold what the task needs, such as labels for classification.
    method : str, function, Embedding, or vectors by id
        The name of a [method or baseline](reference.md#methods), [your own function](own-methods.md), or finished
        vectors. Link prediction refuses finished vectors, because they have seen the edges that it holds out.
    task : str or function
        The name of a [task](reference.md#tasks), or [your own function](tasks.md) of a graph and an embedding.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.
    **settings
        The task's settings and the method's parameters, as in a study file. If a parameter of your own method has the
        name of one of the task's settings, give it as `method_NAME`. If your method gives predictions in place of
        vectors, add `returns="class_scores"`, `"link_scores"` or `"clusters"`.

    Returns
    -------
    dict of str to float
        The value of each metric.

    Notes
    -----
    Your own functions run in your process, so a debugger works and their exceptions reach you unchanged.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> club = eigenwalk.as_graph(networkx.karate_club_graph(), labels="club")
    >>> round(eigenwalk.score(club, "laplacian", "clustering", dim=1)["purity"], 2)
    0.97
    """
    if callable(task):
        entry, settings = _callers_task(task, settings)
    else:
        require_known(task, TASKS, "task", ())
        entry = _entry_of(TASKS[task])
    call = _Call(graph, method, entry, settings, seed, threads)
    if entry.task.holds_out_edges and call.experiment.cell.method.method.precomputed:
        raise InputError("finished vectors have seen the edges that link prediction holds out; give a method's name")
    outcome = call.run(call.score().path, entry.name)
    return {each.metric: each.value for each in outcome.measurements if each.value is not None}


def cluster(graph: Any, method: Any, *, seed: int = 0, threads: int | None = None, **settings: Any) -> "pd.Series":
    """Divide the nodes of a graph into clusters.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph.
    method : str, function, Embedding, or vectors by id
        A method that finds clusters itself, such as `"leiden"`, or any method or vectors that `score` takes. Vectors
        are clustered by k-means.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.
    **settings
        The method's parameters and the [clustering task's settings](reference.md#tasks). `k` is the number of
        clusters, or `"silhouette"` to choose it by that score. By default k-means takes the number of classes, and
        without labels it chooses `k` from the graph.

    Returns
    -------
    pandas.Series
        Each node's cluster, indexed by id. An isolated node has -1.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> two_cliques = networkx.barbell_graph(5, 0)
    >>> eigenwalk.cluster(two_cliques, "leiden").value_counts().tolist()
    [5, 5]
    """
    import pandas as pd

    call = _Call(graph, method, _entry_of(TASKS["clustering"]), settings, seed, threads)
    if not call.experiment.cell.method.embeds or call.settings["k"] != "labels":
        call.settings["held_out"] = False  # It would choose nothing, and double the time.
    outcome = call.run(call.score().path, "clustering")
    return pd.Series(outcome.clusters, pd.Index(call.graph.nodes, name="node"), name="cluster")


class _Top(Settings):
    top: Count


def predict(
    graph: Any, method: Any, answer: str, *, top: int = 10, seed: int = 0, threads: int | None = None, **settings: Any
) -> "pd.DataFrame":
    """Fit a method on all the data, and predict missing labels, new links or another answer.

    Unlike a study, it does not test whether the method beats chance.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph.
    method : str, function, Embedding, or vectors by id
        As in `score`. Links from finished vectors are ranked by the dot product, unless you give `score=`.
    answer : str
        The [answer](answers.md) that you want:

        - `"labels"`: the likely labels of the nodes that have none.
        - `"values"`: the likely targets of the nodes that have none.
        - `"candidates"`: the nodes that are most like the positives.
        - `"clusters"`: every node's cluster.
        - `"links"`: each node's best new partners.
        - `"neighbors"`: each node's nearest nodes by cosine.
    top : int, default 10
        The number of candidates, or of each node's links or neighbours.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.
    **settings
        The method's parameters and the settings of the answer's task, as in `score`.

    Returns
    -------
    pandas.DataFrame
        The same columns as the answer's file in a study.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> links = eigenwalk.predict(networkx.karate_club_graph(), "common_neighbors", "links", top=2)
    >>> links[links.source == "0"].target.tolist()
    ['33', '32']
    """
    require_known(answer, ANSWERS, "answer", ())
    kind = ANSWERS[answer]
    count = (
        checked(AnswerSettings, {answer: top})[answer] if answer == "candidates" else checked(_Top, {"top": top})["top"]
    )
    task = _entry_of(TASKS[kind.task]) if kind.task else None
    call = _Call(graph, method, task, {**kind.task_settings, **settings}, seed, threads)
    experiment, cell = call.experiment, call.experiment.cell
    candidate = Candidate(cell, [call.score()]) if task else None
    embedding = experiment.embedding() if cell.method.embeds else None
    return call.run(plan_answer(call.planner, cell.graph, kind, candidate, embedding, count), answer).to_frame()


class _OneSeed(MemoryPlanner):
    """`embed` gives every stage the caller's seed, so that its walks are those of `walk`."""

    def seed_for(self, replicate: int, stage: str) -> int:
        return self.seed


class _Call:
    def __init__(
        self,
        graph: Any,
        method: Any,
        task: TaskEntry | None,
        settings: dict[str, Any],
        seed: int,
        threads: int | None,
        planner: type[MemoryPlanner] = MemoryPlanner,
    ) -> None:
        run = seed_and_threads(seed, threads)
        self.threads, self.planner = run["threads"], planner(run["seed"])
        self._task = task
        self._is_own = callable(method) or isinstance(
            task, _CallersTask
        )  # A line of progress would overwrite its output, or a debugger's prompt.
        entry, rest = _take_method(method, task.task if task else None, settings)
        self.settings = checked(task.task.parameters if task else Settings, rest)
        self.graph: Graph = as_graph(graph)
        instance = GraphInstance(
            GraphEntry("graph", ""),
            {},
            path=self.planner.give(self.graph),
            node_split=self.planner.give(self.graph.node_split) if self.graph.node_split else None,
            edge_split=self.planner.give(self.graph.edge_split) if self.graph.edge_split else None,
        )
        self.experiment = Experiment(self.planner, Cell(instance, entry, entry.sweep.points[0], 0))

    def score(self) -> PlannedScore:
        assert self._task
        return self.experiment.score(self._task, self.settings)

    def run(self, path: str, work: str) -> Any:
        executor = Executor(self.planner.jobs, self.threads, given=self.planner.given)
        with working_on(work, quiet=self._is_own):
            return executor.result(path)


def _entry_of(task: Task) -> TaskEntry:
    return TaskEntry(task.name, task, Sweep([{}]))


@dataclass(frozen=True)
class _CallersTask(TaskEntry):
    bound: External | None = None

    def code(self, settings: Parameters) -> External:
        assert self.bound
        return self.bound


def _callers_task(function: Callable[..., Any], settings: dict[str, Any]) -> tuple[TaskEntry, dict[str, Any]]:
    """It gets the settings that it names, and the others are left for the method."""
    named, name = list(inspect.signature(function).parameters)[2:], getattr(function, "__name__", "the task")
    parameters = {key: value for key, value in settings.items() if key in named}
    bound = Code("eigenwalk.tasks.own:by_function", {"function": function, "origin": name, "parameters": parameters})
    rest = {key: value for key, value in settings.items() if key not in named}
    return _CallersTask(name, replace(OWN_TASK, name=name), Sweep([{}]), bound=bound), rest


def check_method(method: str, parameters: dict[str, Any]) -> None:
    """Refuses what `embed` would refuse on any graph."""
    _take_method(method, None, parameters)


@dataclass(frozen=True)
class _CallersMethod(MethodEntry):
    bound: External | None = None

    def code(self, parameters: Parameters) -> External:
        assert self.bound
        return self.bound


def _take_method(method: Any, task: Task | None, settings: dict[str, Any]) -> tuple[MethodEntry, dict[str, Any]]:
    """The method at its one setting, and the settings that are left for the task."""
    if isinstance(method, str) and method not in METHODS and method in installed_methods():
        method = load_function(installed_methods()[method])
    if isinstance(method, str):
        return _built_in(method, task, settings)
    if not callable(method):
        bound = Code("eigenwalk.methods.foreign_vectors:embed_by_vectors", {"vectors": method, "parameters": {}})
        finished = replace(RETURNS["vectors"].method, precomputed=True)
        return _CallersMethod("vectors", finished, Sweep([{}]), bound=bound), settings

    of_task, returns = task.parameters.model_fields if task else {}, settings.get("returns", "vectors")
    require_known(returns, RETURNS, "kind of result", ("returns",))
    name = getattr(method.func if isinstance(method, partial) else method, "__name__", "the method")
    _require_able(name, declared := RETURNS[returns].method, task, name)
    given = {key: value for key, value in settings.items() if key not in (*of_task, "returns")}
    parameters = _function_parameters(method, returns, given, of_task)
    keywords = {"function": method, "origin": name, "returns": returns, "parameters": parameters}
    bound = Code("eigenwalk.methods.own.function:by_function", keywords)
    # An embedding records its parameters, and must still be storable if one is an array.
    recorded = {key: plain(value) for key, value in parameters.items() if isinstance(plain(value), str | int | float)}
    entry = _CallersMethod(name, declared, Sweep([recorded]), bound=bound)
    return entry, {key: value for key, value in settings.items() if key in of_task}


def _is_able(method: Method, task: Task | None) -> bool:
    return method.embeds or (task is not None and method.kind == task.baseline_kind)


def _require_able(name: str, method: Method, task: Task | None, spelled: str) -> None:
    if not _is_able(method, task):
        served = next(each.name for each in TASKS.values() if each.baseline_kind == method.kind)
        answer = next(kind.name for kind in ANSWERS.values() if kind.task == served)
        use = f"cluster(graph, {spelled})" if served == "clustering" else f"score(graph, {spelled}, {served!r})"
        use += f" or predict(graph, {spelled}, {answer!r})"
        raise InputError(f"{name} gives no vectors, and serves {served} alone: use eigenwalk.{use}")


def _built_in(name: str, task: Task | None, settings: dict[str, Any]) -> tuple[MethodEntry, dict[str, Any]]:
    if name in METHODS:
        _require_able(name, METHODS[name], task, repr(name))
    able = [each.name for each in METHODS.values() if _is_able(each, task)]
    require_known(name, able, "method", ())
    method, of_task = METHODS[name], task.parameters.model_fields if task else {}
    own = method.parameters.model_fields
    for key in settings:
        require_known(key, [*own, *of_task], "setting", (key,))
    point = checked(method.parameters, {key: value for key, value in settings.items() if key in own})
    return MethodEntry(name, method, Sweep([point])), {key: value for key, value in settings.items() if key not in own}


def parameters_of(function: Callable[..., Any], returns: str = "vectors") -> dict[str, inspect.Parameter] | None:
    """Those of a user's method that a caller may set, or None if it takes any."""
    others = list(inspect.signature(function).parameters.values())[len(RETURNS[returns].arguments) :]
    if any(each.kind is each.VAR_KEYWORD for each in others):
        return None
    offered = (*OFFERED, "k") if returns == "clusters" else OFFERED
    return {each.name: each for each in others if each.name not in offered and each.kind != each.VAR_POSITIONAL}


def _function_parameters(
    function: Callable[..., Any], returns: str, given: dict[str, Any], of_task: Collection[str]
) -> dict[str, Any]:
    """A parameter that shares its name with a setting of the task is given as `method_NAME`, as in the tables."""
    prefixed = {f"method_{name}": name for name in of_task}
    if (declared := parameters_of(function, returns)) is not None:
        spelled = {f"method_{name}" if name in of_task else name: each for name, each in declared.items()}
        for key in given:
            require_known(key, [*spelled, *of_task], "setting", (key,))
        unset = {each.name: key for key, each in spelled.items() if each.default is each.empty and key not in given}
        if "labels" in unset:
            raise InputError('the method takes labels, which it gets with `returns="class_scores"`')
        for name, key in unset.items():
            raise InputError(f"the method needs its parameter {name}: give `{key}=`")
    return {prefixed.get(key, key): value for key, value in given.items()}
