"""A finished study in Python: its tables, answers and embeddings."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import csv

from eigenwalk.api.calling import FileName, as_path, plain
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.publications import TABLES
from eigenwalk.pipeline.store.parquet import open_file
from eigenwalk.pipeline.store.results import open_answer, open_embedding
from eigenwalk.pipeline.store.tables import as_text, open_table, read_manifest
from eigenwalk.study.mistakes import require_known

_ROWS_SHOWN = 60


def load_results(output: FileName) -> "Results":
    """Open the results of a study without running it.

    Parameters
    ----------
    output : str or path
        The study's output folder. The study may be unfinished, or have been run by an earlier release.

    Returns
    -------
    Results
        The study's tables, answers and embeddings.

    Examples
    --------
    After the example of `run`:

    >>> results = eigenwalk.load_results("results")  # doctest: +SKIP
    >>> results.summary.query("metric == 'ami'")  # doctest: +SKIP
    """
    return Results(output)


class Results:
    """The tables, answers and embeddings of a study, as `run` and `load_results` return them.

    Each of the study's [tables](files.md) is an attribute that holds a pandas frame. Printing the results, or showing
    them in a notebook, gives their `winners`.

    Parameters
    ----------
    output : str or path
        The study's output folder.

    Attributes
    ----------
    scores : pandas.DataFrame
        Every measurement, by graph, method, replicate, task and metric.
    summary : pandas.DataFrame
        Their means, with 95% intervals.
    ranking : pandas.DataFrame
        The methods for each task, graph and metric, the best first.
    contrasts, overall : pandas.DataFrame
        The tests between pairs of methods, on each graph and across the graphs.
    graphs, embeddings, costs : pandas.DataFrame
        A row for each graph, embedding and job.
    answers, expected, by_degree : pandas.DataFrame
        Present if the study asks for answers, published values or scores by degree.
    manifest : dict
        The study's `manifest.json`, which records what was run.

    Examples
    --------
    This and the methods' examples follow the example of `run`.

    >>> results.winners[["task", "method", "mean", "tied_with"]]  # doctest: +SKIP
    """

    def __init__(self, output: FileName) -> None:
        self.output = as_path(output, "output")
        if not (self.output / "manifest.json").is_file() or not (self.output / "tables/scores.parquet").is_file():
            raise InputError(f"{self.output} holds no results. Give the `output` folder of a study that has run")
        self.manifest = read_manifest(self.output)
        names = [
            name
            for name in (*TABLES, "answers", "expected", "by_degree")
            if (self.output / f"tables/{name}.parquet").exists()
        ]
        # Read now, so that they stay as they are when the study runs again.
        self._tables = {name: open_table(self.output, name) for name in names}
        self.ranking = self._read_ranking()

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in (tables := vars(self).get("_tables", {})):
            raise AttributeError(f"these results have no table {name!r}, but {', '.join(tables)}")
        vars(self)[name] = tables[name].to_pandas()
        return vars(self)[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._tables})

    def _read_ranking(self) -> pd.DataFrame:
        if not (file := self.output / "tables/ranking.csv").is_file():
            return pd.DataFrame()
        texts = ("graph", "method", "task", "graph_setting", "method_setting", "task_setting")
        ranking = csv.read_csv(file, convert_options=csv.ConvertOptions(column_types=dict.fromkeys(texts, "string")))
        ranking = ranking.to_pandas()
        for part in ("graph", "method"):
            names = {as_text(entry["name"]): entry["name"] for entry in self.manifest[f"{part}s"]}
            ranking[part] = ranking[part].map(names)
        return ranking

    @cached_property
    def winners(self) -> pd.DataFrame:
        """A frame of the best method for each task and graph, by the task's main metric.

        Its column `tied_with` names the methods that are not significantly worse.
        """
        columns = ["task", "task_setting", "graph", "graph_setting", "method", "method_setting", "metric"]
        columns += ["mean", "ci_low", "ci_high", "tied_with"]
        return pd.DataFrame(self._winning_rows(), columns=columns)

    def _winning_rows(self) -> Iterator[dict[str, Any]]:
        leading = {}
        for task in self.manifest["tasks"]:
            leads = [each["name"] for each in task.get("metric_details", ()) if each["leads"]]
            leading[task["name"]] = [*leads, *task["metrics"]]
        keys = ["task", "task_setting", "graph", "graph_setting"]
        for (task, *_), rows in self.ranking.groupby(keys, sort=False) if len(self.ranking) else ():
            metric = min(rows.metric, key=leading[task].index)
            best, *others = rows[rows.metric == metric].to_dict("records")  # The table lists the best first.
            yield best | {"tied_with": ", ".join(each["method"] for each in others if each["bold"])}

    def _shown(self) -> pd.DataFrame:
        return self.winners.loc[:, (self.winners != "").any()].round(3)

    def _summary(self) -> str:
        missing = int((self.scores.status == "missing").sum())
        return f"Results in {self.output}" + (f" ({missing:,} scores are missing)" if missing else "")

    def __repr__(self) -> str:
        winners = [self._shown().to_string(index=False, max_rows=_ROWS_SHOWN)] if len(self.winners) else []
        return "\n".join([self._summary(), *winners])

    def _repr_html_(self) -> str:
        winners = self._shown().to_html(index=False, max_rows=_ROWS_SHOWN, na_rep="") if len(self.winners) else ""
        return f"<p>{escape(self._summary())}</p>{winners}"

    def answer(self, graph: str, name: str, **parameters: Any) -> pd.DataFrame:
        """Return one of the study's [answers](answers.md): what its winning method predicts.

        Parameters
        ----------
        graph : str
            The graph's name in the study.
        name : str
            An answer that the study asks for, such as `"clusters"` or `"links"`.
        **parameters
            One value for each parameter of the graph that the study sweeps.

        Returns
        -------
        pandas.DataFrame
            The answer, with your own ids.

        Examples
        --------
        >>> results.answer("karate", "clusters").head()  # doctest: +SKIP
        """
        if "answers" not in self._tables:
            raise InputError("this study has no answers; ask for some in its `answers:` section")
        row = _one_row(self.answers, {"graph": graph, "answer": name}, parameters, self._swept(graph))
        if not open_table(self.output, "costs").equals(self._tables["costs"]):
            raise InputError(f"a later run has replaced the answers in {self.output}; open them with `load_results`")
        file = (self.output / row["file"]).with_suffix(".parquet")
        if name == "embedding":
            return open_embedding(file).to_frame()
        return open_answer(file).to_frame()

    def predictions(self, task: str) -> pd.DataFrame:
        """Return what every method predicted for the test nodes or pairs of a task.

        Parameters
        ----------
        task : str
            The name of a task that has `predictions: true` in the study.

        Returns
        -------
        pandas.DataFrame
            A row for each test node or pair, under every method, setting and replicate.

        Examples
        --------
        >>> results.predictions("classification").head()  # doctest: +SKIP
        """
        kept = [each["name"] for each in self.manifest["tasks"] if each.get("predictions")]
        require_known(task, kept, "task with `predictions: true`", ())
        return open_file(self.output / f"tables/{task}-predictions.parquet", "predictions table")[0].read().to_pandas()

    def embedding(
        self, graph: str, method: str, *, replicate: int = 0, trained_on: str = "whole graph", **parameters: Any
    ) -> Embedding:
        """Open an embedding from the study's cache.

        Parameters
        ----------
        graph : str
            The graph's name in the study.
        method : str
            The method's name in the study.
        replicate : int, default 0
            Replicates count from 0.
        trained_on : {"whole graph", "training split"}, default "whole graph"
            `"training split"` gives an embedding from link prediction, which has not seen the held-out edges.
        **parameters
            One value for each parameter of the graph or the method that the study sweeps.

        Returns
        -------
        Embedding
            The vectors that the study scored.

        Examples
        --------
        >>> results.embedding("karate", "laplacian", dim=8)  # doctest: +SKIP
        Embedding(method='laplacian', nodes=34, dim=8)
        """
        keys = {"graph": graph, "method": method, "trained_on": trained_on, "replicate": replicate}
        entry: dict[str, Any] = next(
            (each for each in self.manifest["methods"] if each["name"] == method), {"parameters": {}}
        )
        columns = {name.removeprefix("method_"): name for name in entry["parameters"]}
        wanted = {columns.get(name, name): value for name, value in parameters.items()}
        swept = [*self._swept(graph), *entry.get("swept", ()), "split", "test_fraction", "valid_fraction"]
        file = self.output / _one_row(self.embeddings, keys, wanted, swept)["path"]
        if not file.exists():
            raise InputError(f"{file} is no longer in the cache; run the study again")
        return open_embedding(file)

    def _swept(self, graph: str) -> list[str]:
        return next((each["swept"] for each in self.manifest["graphs"] if each["name"] == graph), [])


def _one_row(
    table: pd.DataFrame, keys: Mapping[str, Any], parameters: Mapping[str, Any], swept: list[str]
) -> dict[str, Any]:
    """The row with these values, if there is exactly one and it has a result."""
    rows = table
    known = [
        name for name in table.columns if name not in keys and name not in ("path", "walks_path", "status", "note")
    ]
    for column, value in {**keys, **parameters}.items():
        require_known(column, [column] if column in keys else known, "parameter", ())
        if np.ndim(value):
            raise InputError(f"{column}: give one value, not {value!r}")
        cells = rows[column] if column in keys else rows[column].map(_spelled)
        matching = rows[cells == (value if column in keys else _spelled(value))]
        if matching.empty:
            choices = ", ".join(repr(plain(cell)) for cell in rows[column].dropna().unique()) or "none"
            raise InputError(f"the results have nothing with {column}={value!r}. Choices for {column}: {choices}")
        rows = matching
    if len(rows) > 1:
        differing = [name for name in swept if name in rows and rows[name].nunique(dropna=False) > 1]
        choices = "; ".join(f"{name} is one of {', '.join(map(_spelled, rows[name].unique()))}" for name in differing)
        raise InputError(f"{len(rows)} settings match, so name one: {choices}")
    (row,) = rows.to_dict("records")
    if row["status"] != "ok":
        raise InputError(f"that result is {row['status']}: {row['note']}")
    return row


def _spelled(cell: Any) -> str:
    """So that 2, 2.0 and "2.0" are equal: a column that mixes numbers and words holds text."""
    return "None" if pd.isna(cell) else str(cell).removesuffix(".0")
