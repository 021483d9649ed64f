"""The experimental set-up of a study, as a paper would give it, and the works that it cites."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from eigenwalk.catalog import GENERATORS, METHODS
from eigenwalk.catalog.generators import Perturbation
from eigenwalk.compare.comparison import Comparison
from eigenwalk.compare.scores import Row, Scores
from eigenwalk.core.wording import counted, listed, sentences, spell
from eigenwalk.report.paper.escaping import latex, typeset

Piece = str | list[Row]
"""Text, or the works cited at that place. A name is a piece of its own, since it may have a form in LaTeX."""
Paragraph = list[Piece]
_MOST_VALUES = 10
_LONGEST_GAPS = 600
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_CHANGES = {"remove_edges": "removed", "add_edges": "added"}


def methods_section(manifest: Row, scores: Scores, graphs: Sequence[Row], embeddings: Sequence[Row]) -> list[Paragraph]:
    """Paragraphs on the data, the methods, each task and the statistics, from the `graphs` and `embeddings` tables."""
    # Only what has a result was used.
    done = scores.scored or {("", row["graph"], row["method"]) for row in embeddings if row["status"] == "ok"}
    used = [{each[place] for each in done} for place in range(3)]
    tasks, read, methods = (
        [entry for entry in manifest[part] if entry["name"] in names]
        for part, names in zip(("tasks", "graphs", "methods"), used, strict=True)
    )
    if not methods:
        return [["No method has a result."]]
    return [
        _data(read, scores, graphs),
        [*_methods(methods, scores, embeddings), _defaults_and_tuning(methods, scores, manifest, bool(tasks))],
        *(_task(task, scores) for task in tasks),
        [_statistics(tasks, read, scores, manifest["seed"])],
    ]


def _spelled_out(count: int, noun: str) -> str:
    return counted(count, noun).replace(str(count), _NUMBERS[count], 1) if count < 10 else counted(count, noun)


def _enumerate(lead: str, items: Sequence[Paragraph]) -> Paragraph:
    """Semicolons separate the items if any has a description."""
    is_plain = all(len([piece for piece in item if piece and isinstance(piece, str)]) == 1 for item in items)
    between, before_last = (", ", " and ") if is_plain else ("; ", "; and ")
    separators = [*[between] * (len(items) - 2), *[before_last] * (len(items) > 1), ". "]
    return [lead, *(piece for item, after in zip(items, separators, strict=True) for piece in (*item, after))]


def _data(entries: Sequence[Row], scores: Scores, rows: Sequence[Row]) -> Paragraph:
    items = [[scores.named(entry["name"]).shown, *_graph(entry, rows)] for entry in entries]
    paragraph = _enumerate(f"We use {_spelled_out(len(entries), 'graph')}: ", items)
    if changes := _perturbations(entries):
        paragraph += [f"Edges are {changes} uniformly at random, anew in each replicate and after any are held out."]
    return paragraph


def _perturbations(graphs: Sequence[Row]) -> str:
    return listed([word for name, word in _CHANGES.items() if any(each["parameters"].get(name) for each in graphs)])


def _graph(entry: Row, rows: Sequence[Row]) -> Paragraph:
    given = {name: value for name, value in entry["parameters"].items() if value not in ("auto", "all")}
    if entry["generator"]:
        model = GENERATORS[entry["generator"]].title
        return [f", drawn from the {model} model", entry["citations"], _with(_equations(given))]
    row = next((row for row in rows if row["graph"] == entry["name"] and row["nodes"] is not None), None)
    if "sigma" in entry["parameters"]:
        points = counted(row["nodes"], "point") if row else "points"
        return [f", a Gaussian similarity graph of {points}", _with(_equations(given))]
    if row is None:
        return [entry["citations"]]
    edge = "weighted " * row["weighted"] + "directed " * row["directed"] + "training " * ("test" in entry["files"])
    facts = [counted(row["nodes"], "node"), counted(row["arcs" if row["directed"] else "edges"], f"{edge}edge")]
    if (row.get("classes") or 0) > 1:
        facts += [f"{row['classes']:,} {'overlapping ' * bool(row.get('multilabel'))}classes"]
    kind = "a bipartite graph " * bool(row.get("left_nodes"))
    part = " in its largest component" * (entry["options"].get("component") == "largest")
    shares = _equations({name: given[name] for name in Perturbation.model_fields if name in given})
    perturbed = f", perturbed{_with(shares)}" if shares else ""
    return [entry["citations"], f", {kind}with {listed(facts)}{part}{perturbed}"]


def _methods(entries: Sequence[Row], scores: Scores, embeddings: Sequence[Row]) -> Paragraph:
    embedders, baselines = (
        [_method(entry, scores, embeddings) for entry in entries if entry["is_baseline"] == is_baseline]
        for is_baseline in (False, True)
    )
    paragraph: Paragraph = []
    if embedders:
        paragraph += _enumerate(f"We use {_spelled_out(len(embedders), 'embedding method')}: ", embedders)
    if baselines:
        lead = f"We {'also ' * bool(embedders)}run {_spelled_out(len(baselines), 'method')} without an embedding: "
        paragraph += _enumerate(lead, baselines)
    return paragraph


def _method_name(entry: Row, scores: Scores) -> str:
    """The name that the study gives it, or else the one that papers use."""
    name = scores.named(entry["name"]).shown
    return METHODS[name].title if name == entry["method"] else name


def _method(entry: Row, scores: Scores, embeddings: Sequence[Row]) -> Paragraph:
    name = _method_name(entry, scores)
    rows = (row for row in embeddings if row["method"] == entry["name"])
    chosen = {row["chosen_dim"] for row in rows if row.get("chosen_dim")}
    if entry["method"] is None:
        return [name, _parameters(entry, {}, chosen)]
    method = METHODS[entry["method"]]
    defaults = {name: field.default for name, field in method.parameters.model_fields.items()}
    cited = [each for each in entry["citations"] if entry["parameters"].get(each["only_with"], True)]
    return [
        name,
        "" if name == method.title else f", based on {method.title}",
        cited,
        _parameters(entry, defaults, chosen),
    ]


def _parameters(entry: Row, defaults: Row, chosen_dims: Iterable[int] = ()) -> str:
    """The dimension, and the parameters that do not have their defaults."""

    def describe(parameters: Row) -> list[str]:
        plain = {name.removeprefix("method_"): value for name, value in parameters.items()}
        changed = {name: value for name, value in plain.items() if name != "dim" and value != defaults.get(name)}
        return (_dimensions(plain["dim"], chosen_dims) if "dim" in plain else []) + _equations(changed)

    spaces, per_graph = entry.get("spaces") or [{}], entry.get("per_graph", {})
    differing = {name for each in (*spaces, *per_graph.values()) for name in each}
    shared = {name: value for name, value in entry["parameters"].items() if name not in differing}
    shared |= {name: value for name, value in entry.get("defaults", {}).items() if name == "dim"}
    alternatives = dict.fromkeys(listed(describe(space | shared)) for space in spaces)
    on_graphs: dict[str, list[str]] = {}
    for graph, values in per_graph.items():
        on_graphs.setdefault(listed(describe(values)), []).append(graph)
    parts = [", or with ".join(filter(None, alternatives))]
    parts += [f"{text} for {listed(graphs)}" for text, graphs in on_graphs.items() if text]
    return f" with {', '.join(filter(None, parts))}" if any(parts) else ""


def _dimensions(given: Any, chosen: Iterable[int]) -> list[str]:
    if isinstance(given, int):
        return [counted(given, "dimension")]
    if given not in ("auto", None):
        return _equations({"dimension": given})
    if not (found := sorted(chosen)):
        return ["an automatically chosen dimension"] if given else []
    count = counted(found[-1], "dimension")
    count = count if len(found) == 1 else f"{found[0]:,} to {count}"
    return [count + (" (chosen automatically)" if given else " (depending on the graph)" * (len(found) > 1))]


def _with(phrases: Sequence[str]) -> str:
    return f" with {listed(phrases)}" if phrases else ""


def _equations(parameters: Row) -> list[str]:
    return [f"{name} {_values(value)}" for name, value in parameters.items() if value is not None]


def _values(value: Any) -> str:
    if isinstance(value, dict):
        ((kind, (low, high)),) = value.items()
        return f"from {spell(low)} to {spell(high)}" + " on a log scale" * (kind == "log_uniform")
    if not isinstance(value, list):
        return f"= {spell(value)}"
    if len(value) > _MOST_VALUES:
        return f"at {len(value):,} values from {spell(value[0])} to {spell(value[-1])}"
    return f"∈ {{{', '.join(map(spell, value))}}}"


def _defaults_and_tuning(methods: Sequence[Row], scores: Scores, manifest: Row, is_scored: bool) -> str:
    external = " or in the method's own code" * any(each["method"] is None for each in methods)
    parts = [f"All other parameters have their defaults in Eigenwalk {manifest['versions']['eigenwalk']}{external}."]
    if searched := [each for each in methods if each["spaces"]]:
        names = listed([_method_name(each, scores) for each in searched])
        parts += [
            f"For {names}, we search these ranges with up to "
            f"{counted(max(each['trials'] for each in searched), 'trial')} per graph, "
            "starting at the defaults and continuing with a scrambled Sobol sequence."
        ]
    if is_scored and any(each["trials"] > 1 for each in methods):
        parts += ["Where a method has several settings, we choose one for each split on that split's validation data."]
    return sentences(*parts)


def _task(task: Row, scores: Scores) -> Paragraph:
    aim = task["summary"][0].lower() + task["summary"][1:-1] + (_parameters(task, {}) if "runs" in task else "")
    reported = [each for each in task["metric_details"] if scores.graphs_with(task["name"], each["name"])]
    leading = {metric for _, metric in scores.leading(task["name"])}
    single = listed([each["title"] for each in reported if each["is_single_number"]])
    rest = sentences(
        f"In the {task['name'].replace('_', ' ')} task, we {aim}.",
        task.get("protocol", ""),
        f"We report {listed([each['title'] for each in reported])}.",
        *(each["caveat"] for each in reported if each["name"] in leading),
        f"For {single}, intervals and tests reflect only the variation between replicates." if single else "",
    )
    paragraph: Paragraph = []
    for work in task["citations"]:
        before, words, after = rest.partition(work["cited_after"])
        if words:
            paragraph, rest = [*paragraph, before + words, [work]], after
    return [*paragraph, rest]


def _statistics(tasks: Sequence[Row], graphs: Sequence[Row], scores: Scores, seed: int) -> str:
    runs = f"{_spelled_out(scores.replicates, 'replicate')} of each experiment, whose random draws all derive from"
    parts = [f"We run {runs if scores.replicates > 1 else 'each experiment once, with'} seed {seed}."]
    parts += ["The study is incomplete, so some results are missing."] * scores.incomplete
    comparisons = [Comparison(scores, *each) for task in tasks for each in scores.leading(task["name"])]
    if comparisons and scores.has_tests:
        parts += [f"We report means with 95% confidence intervals, which reflect {_sources_of_variation(graphs)}."]
        if any(len(each.cells) > 1 for each in comparisons):
            parts += [
                "On each graph, we compare the best method with each of the others by two-sided paired tests at the 5% "
                "level, with Holm's correction."
            ]
        if tested := [each.overall[0] for each in comparisons if each.overall[1]]:
            first = "Friedman's test, followed by " * any(each is not None for each in tested)
            parts += [f"Across graphs, we use {first}Wilcoxon's signed-rank test with Holm's correction."]
    if comparisons and _perturbations(graphs) and len(graphs) > 1:
        parts += ["The perturbed copies of a graph count as one graph in ranks and in tests across graphs."]
    gaps = "" if scores.incomplete else _gaps(scores)
    return sentences(*parts, gaps if len(gaps) <= _LONGEST_GAPS else "")


def _gaps(scores: Scores) -> str:
    """Why the tables lack some scores. Methods are named only where others do have one."""
    scored = {(task, graph) for task, graph, _ in scores.scored}
    gaps: dict[tuple[str, str], dict[str, list[str]]] = {}
    for (task, graph, method), why in scores.absences.items():
        if why and (task, graph, method) not in scores.scored:
            methods = gaps.setdefault((task, why), {}).setdefault(scores.named(graph).shown, [])
            methods += [_method_name(scores.methods[method], scores)] * ((task, graph) in scored)
    parts = []
    for (task, why), methods_on in gaps.items():
        names = listed(list(dict.fromkeys(name for each in methods_on.values() for name in each)))
        where = f"{f'of {names} ' if names else ''}for {listed(list(methods_on))}"
        parts += [f"There are no {task.replace('_', ' ')} scores {where}, because {why.rstrip('.')}."]
    return sentences(*parts)


def _sources_of_variation(graphs: Sequence[Row]) -> str:
    drawn = {bool(entry["generator"]) for entry in graphs}
    fixed = "sampling of the nodes and variation between seeds"
    if drawn == {True, False}:
        return f"independent draws of a generated graph, and otherwise {fixed}"
    return "independent draws of the graph" if True in drawn else fixed


def cited_works(section: Sequence[Paragraph]) -> list[Row]:
    cited = (piece for paragraph in section for piece in paragraph if isinstance(piece, list))
    return list({work["key"]: work for works in cited for work in works}.values())


def as_latex(section: Sequence[Paragraph], sources: Mapping[str, str]) -> str:
    return _join(
        section,
        lambda text: latex(typeset(text, sources)),
        lambda works: rf"~\cite{{{','.join(work['key'] for work in works)}}}",
    )


def as_prose(section: Sequence[Paragraph], escape: Callable[[str], str] = str) -> str:
    return _join(section, escape, lambda works: f" ({'; '.join(map(_author_and_year, works))})")


def _join(section: Sequence[Paragraph], text: Callable[[str], str], cite: Callable[[list[Row]], str]) -> str:
    return "\n\n".join(
        "".join(text(piece) if isinstance(piece, str) else cite(piece) for piece in paragraph if piece).rstrip()
        for paragraph in section
    )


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
