"""Colours nodes by class or by cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from eigenwalk.core.graph import Labels
from eigenwalk.report.figures.canvas import Canvas
from eigenwalk.report.figures.planes import Plane
from eigenwalk.report.palette import Mark, group_mark

MOST_GROUPS = 16
_OTHERS, _UNLABELLED, _PLAIN = Mark("#9a9a9a", "o"), Mark("#d6d6d6", "o"), Mark("#4d4d4d", "o")
_MOST_VECTOR_POINTS = 1500
_LARGEST_MARKER = 5
_NAME_PLACES = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
_NAME_SIZE = 0.7
"""Relative to the other text."""


@dataclass(frozen=True)
class Groups:
    kind: str
    """`label` or `cluster`."""
    names: list[str]
    of_node: NDArray[np.integer]
    """For each node that is drawn, the index of its group in `names`, or -1."""
    marks: dict[int, Mark]
    """The colour and marker of each of the largest groups."""
    remark: str = ""

    def column(self) -> list[str | None]:
        return [self.names[at] if at >= 0 else None for at in self.of_node]

    def layers(self) -> list[tuple[NDArray[np.bool_], Mark, str]]:
        """The nodes, style and legend text of each layer of points, from the bottom up."""
        unlabelled = self.of_node < 0
        others = ~unlabelled & ~np.isin(self.of_node, list(self.marks))
        rest = [(unlabelled, _UNLABELLED, "unlabelled"), (others, _OTHERS, "others")]
        own = [
            (self.of_node == at, mark, ("cluster " if self.kind == "cluster" else "") + self.names[at])
            for at, mark in self.marks.items()
        ]
        return [layer for layer in rest if layer[0].any()] + own


def legend_of(panels: Sequence[Groups]) -> list[tuple[Artist, str]]:
    """One legend entry for each style. A style that a cluster shares with a class is named after the class."""
    names: dict[Mark, str] = {}
    for groups in sorted(panels, key=lambda each: each.kind != "label"):
        for _, mark, name in groups.layers():
            names.setdefault(mark, name)
    marks = sorted(names, key=lambda mark: mark in (_OTHERS, _UNLABELLED))
    return [(Line2D([], [], linestyle="none", **mark._asdict()), names[mark]) for mark in marks]


def _groups(
    kind: str, names: list[str], of_node: NDArray[np.integer], rows: NDArray[np.integer], remark: str = ""
) -> Groups:
    """Give styles to the groups that are largest in the whole graph, so that figures of different nodes agree."""
    sizes = np.bincount(of_node[of_node >= 0], minlength=len(names))
    largest = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(sizes))])
    shown = set(of_node[rows].tolist())
    marks = {at: group_mark(place) for place, at in enumerate(largest.tolist()) if at in shown}
    return Groups(kind, names, of_node[rows], marks, remark)


def by_label(labels: Labels, rows: NDArray[np.integer]) -> Groups:
    sizes = np.bincount(labels.membership.indices, minlength=len(labels.classes))
    by_size = np.argsort(-sizes, kind="stable")
    ordered = replace(labels, membership=labels.membership[:, by_size].sorted_indices())
    of_node = np.where(labels.labelled, np.append(by_size, -1)[ordered.first_class], -1)
    remark = "a node with several labels shows its commonest one" if labels.multilabel else ""
    return _groups("label", labels.classes, of_node, rows, remark)


def by_cluster(clusters: NDArray[np.integer], rows: NDArray[np.integer], labels: Groups | None = None) -> Groups:
    """Colour by cluster. Each takes the style of the class that it overlaps most, so that differences stand out."""
    found = _groups("cluster", [str(number) for number in range(clusters.max() + 1)], clusters, rows)
    if labels is None or not labels.marks or not found.marks:
        return found
    own, theirs = list(found.marks), list(labels.marks)
    overlap = np.array([[np.count_nonzero((found.of_node == a) & (labels.of_node == b)) for b in theirs] for a in own])
    pairs = min_weight_full_bipartite_matching(sparse.csr_array(overlap + 1), maximize=True)
    matched = {own[a]: labels.marks[theirs[b]] for a, b in zip(*pairs, strict=True)}
    unused = (mark for mark in map(group_mark, range(2 * MOST_GROUPS)) if mark not in labels.marks.values())
    return replace(found, marks={at: matched.get(at) or next(unused) for at in own})


def draw_nodes(axes: Axes, positions: NDArray[np.floating], groups: Groups | None, inches: float) -> None:
    """Draw the nodes, at a size that depends on their number and on the panel's width in `inches`."""
    size = float(np.clip(16 * inches / np.sqrt(len(positions)), 1.4, _LARGEST_MARKER))
    style: dict[str, Any] = {
        "linestyle": "none",
        "markersize": size,
        "markeredgewidth": 0.3 if size > 3 else 0,
        "markeredgecolor": "white",
    }
    for shown, mark, _ in groups.layers() if groups else [(np.ones(len(positions), bool), _PLAIN, "")]:
        axes.plot(*positions[shown].T, rasterized=len(positions) > _MOST_VECTOR_POINTS, **mark._asdict(), **style)


def name_nodes(axes: Axes, plane: Plane, nodes: list[str], canvas: Canvas) -> None:
    """Writes each id on the first side of its node that has room. All lengths are in points."""
    positions, size = plane.positions, _NAME_SIZE * canvas.font_size
    panel = 72 * canvas.width * np.array([0.75, 0.6])  # At least, since the layout is not yet known.
    units = np.ptp(positions, axis=0) / panel
    units = units.max() if plane.to_scale else units
    centres = (positions - (positions.min(axis=0) + positions.max(axis=0)) / 2) / np.where(units > 0, units, 1)
    boxes = np.column_stack([centres, np.full_like(centres, _LARGEST_MARKER / 2)])  # Centres and half sizes.
    for centre, (x, y), node in zip(centres, positions, nodes, strict=True):
        text = canvas.text(node, 0.22, 1)
        half = np.array([_NAME_SIZE * canvas.length(text) / canvas.characters * 72 * canvas.width, 0.85 * size]) / 2
        for place in _NAME_PLACES:
            offset = place * (half + _LARGEST_MARKER / 2 + 0.3)
            is_free = (np.abs(centre + offset - boxes[:, :2]) >= half + boxes[:, 2:]).any(axis=1).all()
            if is_free and abs(centre[0] + offset[0]) + half[0] <= 0.6 * panel[0]:
                boxes = np.vstack([boxes, [*centre + offset, *half + 0.5]])
                beside = offset_copy(axes.transData, axes.get_figure(root=True), offset[0], offset[1], "points")
                axes.text(x, y, text, transform=beside, size=size, ha="center", va="center", in_layout=False)
                break
