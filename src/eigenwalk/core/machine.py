"""What this process may use of the machine."""


def available_cores() -> int:
    """Within a container's limit, a Slurm allocation or `taskset`."""
    from joblib import cpu_count  # It imports numpy.

    return int(cpu_count())
