"""Choose where the workers come from."""

from contextlib import AbstractContextManager

from .local import local_workers
from .scheduler import Job, Workers


def workers_for(
    job: Job, jobs: int, memory: int, scheduler: object
) -> AbstractContextManager[Workers]:
    """Give the workers of a Dask scheduler if there is one, and else those of this machine."""
    if not scheduler:
        return local_workers(job, jobs, memory)
    from .cluster.source import cluster_workers

    return cluster_workers(job, scheduler)
