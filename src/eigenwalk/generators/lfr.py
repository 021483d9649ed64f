"""The benchmark of Lancichinetti, Fortunato and Radicchi, wired by NetworKit.

The degrees, group sizes and edges that leave a group are drawn here. NetworKit's own draws miss the mean degree,
for which they choose a whole number as the least degree, and they miss mu by rounding down.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from eigenwalk.core.code import require_library
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.readers.build import labelled_graph


def lfr(
    *,
    seed: int,
    nodes: int,
    degree: float,
    mu: float,
    degree_exponent: float,
    max_degree: int | None,
    size_exponent: float,
    min_size: int | None,
    max_size: int | None,
    component: str,
) -> Graph:
    max_degree = max_degree or min(math.isqrt(10 * nodes), nodes // 2 - 1)
    max_size = max_size or max(max_degree + 1, min_size or 0)
    min_size = min_size or max(2, min(50, max_size // 2))
    if not degree < max_degree < nodes:
        raise ImpossibleError(f"max_degree ({max_degree}) must lie between degree ({degree:g}) and nodes ({nodes})")
    if min_size > max_size or 2 * min_size > nodes or max_size >= nodes:
        raise ImpossibleError(
            f"{nodes} nodes cannot be divided into two or more communities of min_size {min_size} to "
            f"max_size {max_size}"
        )
    if (1 - mu) * max_degree > max_size - 1:
        raise ImpossibleError(
            f"a node of max_degree {max_degree} fits in no community of max_size {max_size} at this mu"
        )

    random = np.random.default_rng(seed)
    sizes = _group_sizes(nodes, size_exponent, min_size, max_size, random)
    degrees = _degrees(nodes, degree, degree_exponent, max_degree, random)
    inside = np.floor((1 - mu) * degrees + random.random(nodes)).astype(np.int64)
    group_of = _place(inside, sizes, random)
    # The groups that were drawn may all be too small for the largest hubs. Those shrink, at the same mu.
    fitting = np.minimum(inside, sizes[group_of] - 1)
    degrees = np.where(fitting < inside, np.round(degrees * fitting / np.maximum(inside, 1)), degrees).astype(np.int64)
    planted = {"generator": "lfr", "nodes": nodes, "groups": len(sizes), "degree": degree, "mu": mu}
    return labelled_graph(_wire(degrees, fitting, group_of, seed), group_of, component, planted)


def _degrees(n: int, mean: float, exponent: float, largest: int, random: np.random.Generator) -> NDArray[np.int64]:
    values = np.arange(1, largest + 1)

    def law(least: float) -> NDArray[np.float64]:
        """A fractional least degree keeps a part of the probability of the whole number below it."""
        odds = values**-exponent * np.clip(values + 1 - least, 0, 1)
        return odds / odds.sum()

    if (lowest := law(1) @ values) > mean:
        raise ImpossibleError(f"with this degree_exponent and max_degree, degree must be at least {lowest:.3g}")
    return random.choice(values, n, p=law(brentq(lambda least: law(least) @ values - mean, 1, largest)))


def _group_sizes(n: int, exponent: float, least: int, most: int, random: np.random.Generator) -> NDArray[np.int64]:
    fewest_groups, most_groups = -(-n // most), n // least
    if fewest_groups > most_groups:
        raise ImpossibleError(f"no communities of min_size {least} to max_size {most} add up to {n} nodes")
    values = np.arange(least, most + 1)
    odds = values ** -float(exponent)
    sizes = random.choice(values, most_groups, p=odds / odds.sum())
    sizes = sizes[: max(fewest_groups, np.searchsorted(np.cumsum(sizes), n) + 1)]
    # Spread what is over or short among the groups, within their bounds.
    if (excess := sizes.sum() - n) > 0:
        return sizes - random.multivariate_hypergeometric(sizes - least, excess)
    return sizes + random.multivariate_hypergeometric(most - sizes, -excess)


def _place(inside: NDArray[np.int64], sizes: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.int64]:
    """Each node's group: a random free seat among the groups with room for its edges, the largest nodes first."""
    largest_first = np.argsort(-sizes, kind="stable")
    seats = np.repeat(largest_first, sizes[largest_first])
    nodes = np.lexsort((random.random(len(inside)), -inside))
    turn = np.arange(len(nodes))
    roomy = np.searchsorted(-sizes[seats], -inside[nodes])
    chosen = random.integers(turn, np.maximum(roomy, turn + 1))
    # A Fisher–Yates shuffle in which each node reaches only the roomy seats.
    shuffled = seats.tolist()
    for own, other in enumerate(chosen.tolist()):
        shuffled[own], shuffled[other] = shuffled[other], shuffled[own]
    return np.array(shuffled)[np.argsort(nodes)]


def _wire(
    degrees: NDArray[np.int64], inside: NDArray[np.int64], group_of: NDArray[np.int64], seed: int
) -> NDArray[np.int32]:
    require_library("networkit", "`generate: lfr`")
    import networkit

    partition = networkit.Partition(len(degrees), group_of.tolist())
    partition.setUpperBound(int(group_of.max()) + 1)
    threads = networkit.getMaxNumberOfThreads()
    networkit.setNumberOfThreads(1)  # Its threads each draw from their own stream, in no fixed order.
    try:
        networkit.setSeed(seed, False)
        generator = networkit.generators.LFRGenerator(len(degrees))
        generator.setDegreeSequence(degrees.tolist())
        generator.setPartition(partition)
        generator.setMu((1 - inside / degrees).tolist())
        network = generator.generate()
    finally:
        networkit.setNumberOfThreads(threads)
    return np.fromiter(network.iterEdges(), (np.int32, 2), network.numberOfEdges())
