"""Parallel execution whose results do not depend on the core count."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from scoring.models.scorecard import get_cpu_count


def map_in_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function` of each item, in order. Each call's BLAS and OpenMP pools are limited to one thread."""
    controller = ThreadpoolController()
    # OpenMP's limit belongs to the thread that sets it; BLAS has one for the whole process.
    openmp = controller.select(user_api="openmp")
    with (
        controller.limit(limits=1),
        ThreadPoolExecutor(get_cpu_count(), initializer=lambda: openmp.limit(limits=1)) as executor,
    ):
        yield from executor.map(function, items)
