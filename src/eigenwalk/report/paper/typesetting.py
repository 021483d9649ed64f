"""Typesets a table of methods against graphs in LaTeX (booktabs) and in Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from eigenwalk.compare.scores import Variant
from eigenwalk.report.paper.escaping import Typeset, latex, latex_width, markdown, typeset

# Widths are in digits of \footnotesize. The plain article class has the narrowest text block in common use.
_TEXT_WIDTH, _COLUMN_WIDTH = 80, 50
_LINES_PER_FLOAT = 42
_FLOATS_BETWEEN_BREAKS = 10
"""A page break is forced after this many floats, because LaTeX can queue only a limited number."""


class _Layout(NamedTuple):
    name_width: int
    header_width: int
    compact: bool = True
    """Whether to use \\scriptsize and narrow gaps, and to put each interval below its mean."""

    @property
    def padding(self) -> float:
        return 1.1 if self.compact else 2

    @property
    def scale(self) -> float:
        return 0.94 if self.compact else 1


_LAYOUTS = (_Layout(30, 20, False), _Layout(24, 14), _Layout(18, 11), _Layout(16, 9), _Layout(13, 7))
"""A table takes the first layout in which it fits. If it fits in none, it is split into parts."""


class Entry(NamedTuple):
    text: str = "–"
    small: str = ""
    """Smaller text that follows the main text, such as an interval."""
    bold: bool = False


class Panel(NamedTuple):
    """One block of a table, with its own header row."""

    corner: str
    columns: Sequence[Variant]
    rows: Mapping[str, Sequence[Entry]]


def markdown_table(panels: Sequence[Panel], caption: str) -> str:
    blocks = []
    for panel in panels:
        header = [panel.corner, *(column.label for column in panel.columns)]
        rows = [list(map(markdown, header)), [":--", *["--:"] * len(panel.columns)]]
        for name, entries in panel.rows.items():
            written = [(f"**{markdown(text)}**" if bold else markdown(text)) + small for text, small, bold in entries]
            rows.append([markdown(name), *written])
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join([*blocks, markdown(caption)]) + "\n"


def latex_table(panels: Sequence[Panel], caption: str, label: str, sources: Mapping[str, str] | None = None) -> str:
    """The table in LaTeX. A wide one is split into stacked parts, and a long one continues in another float.

    `sources` holds the LaTeX of the names that have any.
    """
    tabulars = [tabular for each in panels for tabular in _tabulars(_with_sources(each, sources or {}))]
    floats = list(_fill(tabulars, [lines for _, _, lines in tabulars], _LINES_PER_FLOAT))
    blocks = ["% Needs \\usepackage{booktabs}."]
    for number, parts in enumerate(floats):
        environment = "table*" if max(width for _, width, _ in parts) > _COLUMN_WIDTH else "table"
        heading = (
            rf"\caption{{Table~\ref{{{label}}}, continued.}}"
            if number
            else rf"\caption{{{latex(caption)}}}\label{{{label}}}"
        )
        blocks += [r"\clearpage"] if number and not number % _FLOATS_BETWEEN_BREAKS else []
        blocks += [rf"\begin{{{environment}}}[tp]", r"\centering", heading]
        blocks += [f"\\par\\medskip\n{text}" for text, _, _ in parts]
        blocks += [rf"\end{{{environment}}}"]
    return "\n".join(blocks) + "\n"


def _with_sources(panel: Panel, sources: Mapping[str, str]) -> Panel:
    columns = [each._replace(title=typeset(each.shown, sources)) for each in panel.columns]
    return Panel(panel.corner, columns, {typeset(name, sources): row for name, row in panel.rows.items()})


def _fill(items: Iterable[Any], sizes: Iterable[float], capacity: float) -> Iterator[list[Any]]:
    """Pack the items, in order, into groups that stay within the capacity. An oversized item gets its own group."""
    group: list[Any] = []
    filled = 0.0
    for item, size in zip(items, sizes, strict=True):
        if group and filled + size > capacity:
            yield group
            group, filled = [], 0.0
        group.append(item)
        filled += size
    yield group


def _wrap(text: str, width: int) -> list[str]:
    """Break the text into lines, at spaces and after underscores where possible."""
    if isinstance(text, Typeset):
        return [text]
    characters = max(1, int(width * len(text) / max(1, latex_width(text))))
    return [line.strip() for line in _fill_text(re.findall(r"[^ _]*[ _]|[^ _]+", text), characters) if line.strip()]


def _fill_text(words: list[str], characters: int) -> Iterator[str]:
    pieces = [
        piece
        for word in words
        for piece in ([word] if len(word.strip()) <= characters else _even_pieces(word, characters))
    ]
    return map("".join, _fill(pieces, map(len, pieces), characters))


def _even_pieces(word: str, characters: int) -> list[str]:
    size = -(-len(word) // -(-len(word) // characters))
    return [word[at : at + size] for at in range(0, len(word), size)]


def _stacked(lines: Sequence[str], place: str, align: str) -> str:
    body = r"\\".join(lines)
    return body if len(lines) < 2 else rf"\begin{{tabular}}[{place}]{{@{{}}{align}@{{}}}}{body}\end{{tabular}}"


def _lines(entry: Entry, layout: _Layout) -> list[str]:
    lines = _wrap(re.sub(r"^-(?=\d)", "−", entry.text), max(layout.header_width, 12)) or [""]
    return lines + (re.findall(r"±\S+|\(.*\)", entry.small.replace("± ", "±")) if layout.compact else [])


def _latex_entry(entry: Entry, layout: _Layout) -> str:
    lines = [latex(line.removeprefix("±")) for line in _lines(entry, layout)]
    lines[0] = rf"\textbf{{{lines[0]}}}" if entry.bold else lines[0]
    if entry.small and not layout.compact:
        small = entry.small.replace(" ± ", r"\,$\pm$\,")
        return rf"{lines[0]}{{\scriptsize{small}}}"
    if entry.small:
        lines[1] = rf"$\pm${lines[1]}" if "±" in entry.small else lines[1]
        lines[1:] = [rf"\tiny {line}" for line in lines[1:]]
    return _stacked(lines, "t", "c")


class _Measured(NamedTuple):
    corner: list[str]
    names: dict[str, list[str]]
    headers: list[list[str]]
    margin: float
    widths: list[float]


def _measure(panel: Panel, layout: _Layout) -> _Measured:
    def width(entry: Entry) -> float:
        lines = _lines(entry, layout)
        if entry.small and layout.compact:
            return max(latex_width(lines[0]), *(0.85 * latex_width(line) for line in lines[1:]))
        return max(map(latex_width, lines)) + 0.8 * len(entry.small)

    corner, *names = (_wrap(text, layout.name_width) for text in (panel.corner, *panel.rows))
    headers = [
        _wrap(each.shown, layout.header_width) + _wrap(each.detail, max(layout.header_width, 9))
        for each in panel.columns
    ]
    widths = [
        layout.scale * (layout.padding + max(*map(latex_width, header), *map(width, entries)))
        for header, *entries in zip(headers, *panel.rows.values(), strict=True)
    ]
    margin = layout.scale * max(latex_width(line) for lines in (corner, *names) for line in lines)
    return _Measured(corner, dict(zip(panel.rows, names, strict=True)), headers, margin, widths)


def _tabulars(panel: Panel) -> Iterator[tuple[str, float, int]]:
    """The `tabular` environments of a panel, each with its width and its height in lines."""
    fitting = (each for each in _LAYOUTS if (found := _measure(panel, each)).margin + sum(found.widths) <= _TEXT_WIDTH)
    layout = next(fitting, _LAYOUTS[1])
    corner, names, headers, margin, widths = _measure(panel, layout)
    style = r"\scriptsize\setlength{\tabcolsep}{2pt}" if layout.compact else r"\footnotesize\setlength{\tabcolsep}{4pt}"
    for columns in _fill(range(len(widths)), widths, _TEXT_WIDTH - margin):
        header = [
            _stacked([*map(latex, corner)], "b", "l"),
            *(_stacked([*map(latex, headers[at])], "b", "c") for at in columns),
        ]
        header_lines = 2 + max(len(corner), *(len(headers[at]) for at in columns))
        heights = {
            name: max(len(names[name]), *(len(_lines(row[at], layout)) for at in columns))
            for name, row in panel.rows.items()
        }
        for rows in _fill(heights, heights.values(), _LINES_PER_FLOAT - header_lines):
            lines = [
                style,
                rf"\begin{{tabular}}{{@{{}}l{'c' * len(columns)}@{{}}}}",
                r"\toprule",
                _row(header),
                r"\midrule",
            ]
            for name in rows:
                entries = (_latex_entry(panel.rows[name][at], layout) for at in columns)
                lines.append(_row([_stacked([*map(latex, names[name])], "t", "l"), *entries]))
            text = "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
            yield text, margin + sum(widths[at] for at in columns), header_lines + sum(heights[name] for name in rows)


def _row(cells: Sequence[str]) -> str:
    # booktabs would read a leading parenthesis as the argument of the rule above.
    return ("{}" if cells[0].startswith("(") else "") + " & ".join(cells) + r" \\"
