"""A paragraph on what the study did, and the works that it cites."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from eigenwalk.catalog import GENERATORS
from eigenwalk.compare.comparison import Comparison
from eigenwalk.compare.scores import Row, Scores
from eigenwalk.core.wording import counted, listed, sentences, spell, title_of, titled
from eigenwalk.report.captions import TUNING, describe_chance
from eigenwalk.report.paper.escaping import latex, typeset

Piece = str | list[Row]
"""Text, or the works cited at that place."""
_MOST_VALUES = 10
_LONGEST_REASONS = 300
_CHANGES = {"remove_edges": "removed", "add_edges": "added"}
_PERTURBATION = (
    "Edges were {} uniformly at random, anew in each replicate and after any were held out. "
    "The copies of a graph count as one in ranks and in tests across graphs. "
)
_TESTS = "two-sided paired tests at the 5% level, with Holm's correction over the best method's comparisons"


def methods_paragraph(manifest: Row, scores: Scores, graphs: Sequence[Row], embeddings: Sequence[Row]) -> list[Piece]:
    """From the rows of the `graphs` and `embeddings` tables."""
    replicates = manifest["replicates"]
    # Only what has a result was used.
    done = scores.scored or {("", row["graph"], row["method"]) for row in embeddings if row["status"] == "ok"}
    used = [{each[place] for each in done} for place in range(3)]
    tasks, read, methods = (
        [entry for entry in manifest[part] if entry["name"] in names]
        for part, names in zip(("tasks", "graphs", "methods"), used, strict=True)
    )
    if not methods:
        return ["No method has a result."]
    pieces: list[Piece] = [f"We used {counted(len(read), 'graph')}: "]
    pieces += _enumerate(_graph(entry, scores.named(entry["name"]).shown, graphs) for entry in read)
    pieces += [f"We ran {counted(len(methods), 'method')}: "]
    pieces += _enumerate(_method(entry, scores.named(entry["name"]).shown) for entry in methods)
    for task in tasks:
        metrics = listed(
            [each["title"] for each in task["metric_details"] if scores.graphs_with(task["name"], each["name"])]
        )
        pieces += [
            f"The {title_of(task['name']).lower()} task",
            task["citations"],
            _parameters(task) * ("runs" in task),
        ]
        pieces += [f" was to {task['summary'][0].lower()}{task['summary'][1:-1]}; its metrics are {metrics}. "]
        leading = {metric for _, metric in scores.leading(task["name"])}
        caveats = [each["caveat"] for each in task["metric_details"] if each["name"] in leading]
        if single := [each["title"] for each in task["metric_details"] if each["is_single_number"]]:
            caveats.append(f"For {listed(single)}, intervals and tests reflect only the variation between replicates.")
        pieces += [f"{sentences(task.get('protocol', ''), *caveats)} "]
    repeated = f"in {replicates} replicates, each with its own random draws" if replicates > 1 else "once"
    pieces += [f"The study was run {repeated}{', but is incomplete' if scores.incomplete else ''}. "]
    if searched := [each for each in methods if each["spaces"]]:
        budget = counted(max(each["trials"] for each in searched), "setting")
        pieces += [f"A search tried up to {budget} of each method: its defaults, then a scrambled Sobol sequence. "]
    if tasks and any(each["trials"] > 1 for each in methods):
        pieces += [f"Where a method has several settings, {TUNING}. "]
    if changes := [word for name, word in _CHANGES.items() if any(each["parameters"].get(name) for each in read)]:
        pieces += [_PERTURBATION.format(listed(changes))]
    if 0 < len(reasons := "; or ".join(dict.fromkeys(filter(None, _reasons_for_gaps(scores))))) <= _LONGEST_REASONS:
        pieces += [f"Where a table has no score, {reasons.rstrip('.')}. "]
    comparisons = [Comparison(scores, *each) for task in tasks for each in scores.leading(task["name"])]
    if comparisons and scores.has_tests:
        pieces += [f"We report means with 95% intervals, which reflect {describe_chance(scores)}. "]
        if any(len(each.cells) > 1 for each in comparisons):
            pieces += [f"We compare methods on a graph by {_TESTS}. "]
        if tested := [each.overall[0] for each in comparisons if each.overall[1]]:
            first = "Friedman's test, then " if any(each is not None for each in tested) else ""
            pieces += [f"Across graphs we use {first}Wilcoxon's signed-rank test with Holm's correction. "]
    return [*pieces, f"It ran in Eigenwalk {manifest['versions']['eigenwalk']} with seed {manifest['seed']}."]


def _reasons_for_gaps(scores: Scores) -> Iterable[str]:
    return () if scores.incomplete else (why for cell, why in scores.absences.items() if cell not in scores.scored)


def _enumerate(items: Iterable[list[Piece]]) -> list[Piece]:
    return [*[piece for item in items for piece in (*item, "; ")][:-1], ". "]


def _values(value: Any) -> str:
    if isinstance(value, dict):
        ((kind, (low, high)),) = value.items()
        return f"{spell(low)} to {spell(high)}" + (" on a log scale" if kind == "log_uniform" else "")
    if not isinstance(value, list):
        return spell(value)
    if len(value) > _MOST_VALUES:
        return f"{len(value):,} values from {spell(value[0])} to {spell(value[-1])}"
    return f"{{{', '.join(map(spell, value))}}}"


def _parameters(entry: Row) -> str:
    spaces, per_graph = entry.get("spaces") or [{}], entry.get("per_graph", {})
    differing = {name for each in (*spaces, *per_graph.values()) for name in each}
    shared = {name: value for name, value in entry["parameters"].items() if name not in differing}
    alternatives = dict.fromkeys(_equations(space | shared | entry.get("defaults", {})) for space in spaces)
    on_graphs: dict[str, list[str]] = {}
    for graph, values in per_graph.items():
        on_graphs.setdefault(_equations(values), []).append(graph)
    parts = [", or with ".join(alternatives), *(f"{text} on {listed(graphs)}" for text, graphs in on_graphs.items())]
    return f" with {', '.join(filter(None, parts))}" if any(parts) else ""


def _equations(parameters: Row) -> str:
    return listed([f"{name} = {_values(value)}" for name, value in parameters.items() if value is not None])


def _graph(entry: Row, name: str, rows: Sequence[Row]) -> list[Piece]:
    if entry["generator"]:
        model = GENERATORS[entry["generator"]].title
        return [f"{name}, drawn from the {model} model", entry["citations"], _parameters(entry)]
    if "sigma" in entry["parameters"]:
        return [f"{name}, a Gaussian similarity graph of points", _parameters(entry)]
    row = next((row for row in rows if row["graph"] == entry["name"] and row["nodes"] is not None), None)
    facts = []
    if row:
        edge = ("directed " if row["directed"] else "") + ("training edge" if "test" in entry["files"] else "edge")
        facts = [counted(row["nodes"], "node"), counted(row["arcs" if row["directed"] else "edges"], edge)]
        facts += ["weighted"] if row["weighted"] else []
        facts += [f"{row['classes']:,} classes"] if (row.get("classes") or 0) > 1 else []
        facts += ["largest component only"] if entry["options"].get("component") == "largest" else []
    return [titled(name, *facts, entry["credit"].rstrip(".")), _parameters(entry)]


def _method(entry: Row, name: str) -> list[Piece]:
    origin = "" if entry["method"] in (entry["name"], name) else f" ({entry['method'] or 'not built in'})"
    cited = [each for each in entry["citations"] if entry["parameters"].get(each["only_with"], True)]
    return [name + origin, cited, _parameters(entry)]


def cited_works(paragraph: Sequence[Piece]) -> list[Row]:
    return list({work["key"]: work for piece in paragraph if isinstance(piece, list) for work in piece}.values())


def as_latex(paragraph: Sequence[Piece], sources: Mapping[str, str]) -> str:
    return _join(
        paragraph,
        lambda text: latex(typeset(text, sources)),
        lambda works: rf"~\cite{{{','.join(work['key'] for work in works)}}}",
    )


def as_prose(paragraph: Sequence[Piece], escape: Callable[[str], str] = str) -> str:
    return _join(paragraph, escape, lambda works: f" ({'; '.join(map(_author_and_year, works))})")


def _join(paragraph: Sequence[Piece], text: Callable[[str], str], cite: Callable[[list[Row]], str]) -> str:
    return "".join(text(piece) if isinstance(piece, str) else cite(piece) for piece in paragraph if piece)


def _author_and_year(work: Row) -> str:
    names = [author.partition(",")[0] for author in work["authors"].split(" and ")]
    return f"{listed(names) if len(names) < 3 else f'{names[0]} et al.'} {work['year']}"


def reference(work: Row) -> str:
    link = f" doi:{work['doi']}" if work["doi"] else ""
    return f"{work['authors'].replace(' and ', '; ')} ({work['year']}). {work['title']}. {work['venue']}.{link}"


def bibtex(work: Row) -> str:
    fields = {
        "author": latex(work["authors"]),
        "title": f"{{{latex(work['title'])}}}",  # The second braces keep the capitals of DeepWalk and LINE.
        "journal" if work["kind"] == "article" else "booktitle": latex(work["venue"]),
        "year": work["year"],
    } | {name: work[name] for name in ("volume", "number", "pages", "doi") if work[name]}
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@{work['kind']}{{{work['key']},\n{body}}}\n"
