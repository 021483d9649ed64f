"""What a job will need, from its graph's size and its parameters. The `costs` table sets these beside the facts."""

from dataclasses import dataclass
from pathlib import Path

from eigenwalk.catalog.declarations import Parameters, Size
from eigenwalk.pipeline.step import Job

WORKER_MB = 500
"""A worker with its libraries and kernels loaded."""
_UNKNOWN_BYTES = 5_000_000


@dataclass(frozen=True)
class Cost:
    seconds: float
    """On one core, without importing or compiling."""
    memory_mb: float
    disk_bytes: float = 0


def guess_size(graph: Job) -> Size:
    """Before the graph is loaded: from its generator's parameters, or its file's length."""
    options = graph.parameters
    if "nodes" in options:
        return Size(options["nodes"], options["nodes"] * options.get("degree", 20) / 2)
    if "path" in graph.inputs:
        length = _UNKNOWN_BYTES
    elif file := options.get("path"):
        packed = Path(file.name).suffix.lower() in (".gz", ".bz2", ".xz", ".mat", ".npz", ".parquet")
        length = file.size * (4 if packed else 1)
    else:
        length = 1000
    if "sigma" in options:
        return Size(length / 20, min(length / 20, 2000) ** 2 / 2 + length)
    return Size(length / 40, length / 10)


def estimate(job: Job, size: Size) -> Cost:
    """Of its jobs on demand, only the most expensive counts: it computes those of one candidate."""
    costs = [_own_cost(each, size) for each in (job, *job.on_demand.values())]
    return Cost(max(each.seconds for each in costs), max(each.memory_mb for each in costs), costs[0].disk_bytes)


def _own_cost(job: Job, size: Size) -> Cost:
    model, parameters = job.cost
    dim = parameters.get("dim")
    size = size._replace(dim=min(dim if isinstance(dim, int) else 128, size.nodes + 128))
    seconds, held = model(size, parameters)
    graph = 400 * size.nodes + 120 * size.edges
    seconds += 0.01 + 1e-6 * size.nodes + 1e-7 * size.edges
    return Cost(seconds, WORKER_MB + (held + graph) / 2**20, _stored_bytes(job.rule, size, parameters))


def _stored_bytes(rule: str, size: Size, parameters: Parameters) -> float:
    """Of what can be large, and rather too little than too much."""
    if rule == "sample_walks":
        return 4 * size.nodes * parameters["walks"] * parameters["length"]
    if rule in ("embed_graph", "train_word2vec"):
        return 4 * size.nodes * size.dim if isinstance(parameters.get("dim"), int) else 0
    return 4 * size.edges if rule in ("load_graph", "split_edges", "perturb_graph") else 0
