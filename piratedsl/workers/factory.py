"""Opens a pool of workers: on this machine, or on a Dask cluster."""

from collections.abc import Sequence

from piratedsl.errors import InputError
from piratedsl.workers.pool import LocalPool, Pool


def open_pool(
    jobs: int | None = None, scheduler: str | None = None, preload: Sequence[str] = ()
) -> Pool:
    """Open it early: local workers import the `preload` modules while the caller does its part."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}.")
    if scheduler is None:
        return LocalPool(jobs, preload)
    from piratedsl.workers.cluster import ClusterPool

    return ClusterPool(scheduler, preload)
