"""Belief propagation for the planted partition model (Decelle, Krzakala, Moore and Zdeborová 2011).

Nodes i and j are linked with probability θ_i·θ_j·p_in inside a group and θ_i·θ_j·p_out between groups. Then

    ψ_i→j(r) ∝ exp(−θ_i·(p_in − p_out)·Σ_l θ_l·ψ_l(r)) · Π_{l ∈ Γ(i), l ≠ j} (p_out + (p_in − p_out)·ψ_l→i(r))

With the true parameters and θ = 1, no known polynomial method does better on a large planted partition. On other
graphs θ is the degree, and p_in and p_out are learned by expectation maximisation.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import rel_entr

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph, simple_links
from eigenwalk.core.outcome import Partition
from eigenwalk.kernels.cache_line import LINE_BYTES, add, load, prefetch_rows, store
from eigenwalk.kernels.compile import inlined, kernel

MAX_MESSAGE_ENTRIES = 1_000_000_000
_TOLERANCE = 1e-5
"""Mean total change of a message in one sweep."""
_MIN_RATIO = 1e-6
"""The lower bound on p_out / p_in. At zero, one wrong neighbour would rule a group out for good."""
_MIN_BELIEF = 1e-26
"""The lower bound on a belief, which keeps messages within the range of single precision."""
_LINE = LINE_BYTES // 8
_SWEEPS_BETWEEN_FITS = 10
_MOST_RESEEDS = 10
_STARTS = 5
"""The number of random starts, because learning can settle on a poor fit when the groups differ much in size."""
_ENTRIES_PER_REPORT = 200_000_000

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class _Model:
    activity: Floats
    """Each node's degree parameter θ."""
    inside: float
    between: float

    @property
    def ratio(self) -> float:
        return max(self.between / self.inside, _MIN_RATIO)


def belief_propagation(
    graph: Graph, *, k: int | None, seed: int, threads: int, true_parameters: bool, sweeps: int
) -> Partition:
    if k is None:
        raise ImpossibleError("belief propagation needs the number of groups: give labels, or a number as `k`")
    links = simple_links(graph)
    if not links.nnz:
        raise ImpossibleError("the graph has no edges")
    if links.nnz * k > MAX_MESSAGE_ENTRIES:
        raise ImpossibleError(f"2 × {graph.edges:,} edges × {k:,} groups exceeds the limit of {MAX_MESSAGE_ENTRIES:,}")
    planted = graph.planted
    use_planted = true_parameters and planted.get("generator") == "planted_partition" and planted["groups"] == k
    model = (
        _Model(np.ones(len(graph.nodes)), planted["p_in"], planted["p_out"]) if use_planted else _first_guess(links, k)
    )
    random = np.random.default_rng(seed)
    with ThreadPoolExecutor(min(threads, MAX_MESSAGE_ENTRIES // (links.nnz * k))) as pool:
        starts = [random] if use_planted else random.spawn(_STARTS)
        tries = pool.map(partial(_propagate, links, k, model, not use_planted, sweeps), starts)
        beliefs, converged = max(tries, key=lambda found: _likelihood(links, found[0].argmax(axis=1)))
    notes = [
        "given the true parameters" if use_planted else "parameters learned from the graph, with degree correction"
    ]
    notes += (["symmetrised"] if graph.directed else []) + (["weights ignored"] if graph.weighted else [])
    notes += [f"still changing after {sweeps} sweeps"] if not converged else []
    return Partition(beliefs.argmax(axis=1), tuple(notes))


def _likelihood(links: sparse.csr_array, groups: NDArray[np.intp]) -> float:
    """The log-likelihood of these groups in the best degree-corrected planted partition, per edge, up to a constant."""
    degrees = np.diff(links.indptr)
    inside = np.mean(np.repeat(groups, degrees) == groups[links.indices])
    by_chance = min(np.sum((np.bincount(groups, degrees) / links.nnz) ** 2), 1.0)
    return float(rel_entr(inside, by_chance) + rel_entr(1 - inside, 1 - by_chance))


def _first_guess(links: sparse.csr_array, k: int) -> _Model:
    """Initial parameters at the detectability limit, where real structure is amplified and noise is not."""
    degrees = np.diff(links.indptr).astype(np.float64)
    branching = max(degrees @ degrees / links.nnz - 1, 1.5)
    ratio = 1 / (1 + k / (np.sqrt(branching) - 1))
    inside = k / (1 + (k - 1) * ratio) / links.nnz
    return _Model(degrees, inside, inside * ratio)


def _propagate(
    links: sparse.csr_array, k: int, model: _Model, learn: bool, sweeps: int, random: np.random.Generator
) -> tuple[Floats, bool]:
    """Each node's beliefs about its group, and whether they have settled."""
    n = links.shape[0]
    reverse = np.argsort(links.indices, kind="stable")
    beliefs = np.full((n, k), 1 / k)
    messages = random.random((links.nnz, k), np.float32) + np.float32(0.5)
    messages /= messages.sum(axis=1, keepdims=True)
    reseeds = min(_MOST_RESEEDS, sweeps // (3 * _SWEEPS_BETWEEN_FITS))
    for sweep in range(1, sweeps + 1):
        repulsion, mass = model.inside - model.between, model.activity @ beliefs
        order = random.permutation(n)
        change = _sweep(links.indptr, reverse, order, messages, beliefs, mass, model.activity, model.ratio, repulsion)
        settled = change < _TOLERANCE * links.nnz
        if learn and (settled or sweep % _SWEEPS_BETWEEN_FITS == 0):
            previous, model = model, _refit(model, _share_inside(reverse, messages, model.ratio), mass)
            settled &= abs(model.ratio / previous.ratio - 1) < 1e-3
        if (
            reseeds
            and (settled or sweep % _SWEEPS_BETWEEN_FITS == 0)
            and _reseed_empty_groups(messages, beliefs, mass, random)
        ):
            reseeds -= 1
        elif settled:
            return beliefs, True
        if sweep % max(1, _ENTRIES_PER_REPORT // messages.size) == 0:
            logging.getLogger(__name__).info("belief propagation: sweep %d, change %.1e", sweep, change / links.nnz)
    return beliefs, False


def _reseed_empty_groups(
    messages: NDArray[np.float32], beliefs: Floats, mass: Floats, random: np.random.Generator
) -> bool:
    """Split the largest groups with nearly empty ones, and return whether there were any.

    With many groups, two true groups often take the same label early on and leave another label unused. Message passing
    alone never undoes that.
    """
    by_mass = np.argsort(mass, kind="stable")
    empty = min(np.count_nonzero(mass < mass.mean() / 4), len(mass) // 2)
    for light, heavy in zip(by_mass[:empty], by_mass[::-1], strict=False):
        for table in (messages, beliefs):
            pooled, share = table[:, light] + table[:, heavy], random.uniform(0.4, 0.6, len(table))
            table[:, light], table[:, heavy] = pooled * share, pooled * (1 - share)
    return bool(empty)


def _refit(model: _Model, share_inside: float, mass: Floats) -> _Model:
    """The most likely p_in and p_out, given the expected share of edges inside groups and the groups' degrees."""
    total = mass.sum()
    pairs_inside = min(mass @ mass / total**2, 1 - _MIN_RATIO)
    inside, between = share_inside / pairs_inside / total, (1 - share_inside) / (1 - pairs_inside) / total
    return _Model(model.activity, inside, min(between, inside))


@inlined
def _total(values: Floats) -> float:
    """Sum all cache lines but the last, which is scratch space. Without SIMD, this would dominate a sweep's time."""
    sums, last = load(values, 0), len(values) // _LINE - 1
    for line in range(1, last):
        sums = add(sums, load(values, line))
    store(values, last, sums)
    return sum(values[-_LINE:])


@inlined
def _exp(x: float) -> float:
    """The exponential of x ≤ 0, as (e^(x/4096))^4096. Unlike the library's, it can be vectorised over the groups."""
    y = max(x, -700.0) / 4096
    power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y / 120))))
    for _ in range(12):
        power *= power
    return power


@kernel
def _sweep(
    starts: NDArray[np.int32],
    reverse: NDArray[np.intp],
    order: NDArray[np.int64],
    messages: NDArray[np.float32],
    beliefs: Floats,
    mass: Floats,
    activity: Floats,
    ratio: float,
    repulsion: float,
) -> float:
    """Update every node in turn. A node's incoming messages lie in its own rows; `mass` is Σ θ·ψ per group."""
    k = len(mass)
    logs, changes, product = np.empty(k), np.zeros(k), np.zeros((-(-k // _LINE) + 1) * _LINE)
    for place, node in enumerate(order):
        ahead = order[min(place + 1, len(order) - 1)]
        prefetch_rows(beliefs, ahead, 1)
        prefetch_rows(messages, starts[ahead], min(starts[ahead + 1] - starts[ahead], 8))
        belief, theta, first, stop = beliefs[node], activity[node], starts[node], starts[node + 1]
        for group in range(k):
            mass[group] -= theta * belief[group]
            logs[group], product[group] = -repulsion * theta * mass[group], 1.0
        for arc in range(first, stop):
            prefetch_rows(messages, reverse[arc], 1)
            incoming = messages[arc]
            for group in range(k):
                product[group] *= ratio + (1 - ratio) * incoming[group]
            # A product of 32 factors cannot underflow, so the costly logarithm is needed only that often.
            if (arc - first) % 32 == 31:
                for group in range(k):
                    logs[group], product[group] = logs[group] + np.log(product[group]), 1.0
        highest = logs.max()
        for group in range(k):
            product[group] *= _exp(logs[group] - highest)
        scale = 1 / _total(product)
        for group in range(k):
            belief[group] = max(product[group] * scale, _MIN_BELIEF)
            mass[group] += theta * belief[group]
        for arc in range(first, stop):
            incoming, outgoing = messages[arc], messages[reverse[arc]]
            for group in range(k):
                product[group] = belief[group] / (ratio + (1 - ratio) * incoming[group])
            scale = 1 / _total(product)
            for group in range(k):
                changes[group] += abs(product[group] * scale - outgoing[group])
                outgoing[group] = product[group] * scale
    return float(changes.sum())


@kernel
def _share_inside(reverse: NDArray[np.intp], messages: NDArray[np.float32], ratio: float) -> float:
    total = 0.0
    for arc in range(len(reverse)):
        alike = 0.0
        for group in range(messages.shape[1]):
            alike += messages[arc, group] * messages[reverse[arc], group]
        total += alike / (ratio + (1 - ratio) * alike)
    return total / len(reverse)
