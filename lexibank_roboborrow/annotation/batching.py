"""Running a model on a wordlist's distinct inputs, in batches."""

import itertools
from collections.abc import Callable, Hashable, Sequence

from ..workers import map_parallel

INPUTS_PER_JOB = 4000


def map_in_batches[InputT: Hashable, OutputT](
    process_batch: Callable[[Sequence[InputT]], Sequence[OutputT]],
    inputs: Sequence[InputT],
    description: str,
    *,
    use_workers: bool,
) -> dict[InputT, OutputT]:
    """Return the output of `process_batch` by input. `description` labels the progress bar."""

    def run_job(start: int) -> Sequence[OutputT]:
        return process_batch(inputs[start : start + INPUTS_PER_JOB])

    starts = range(0, len(inputs), INPUTS_PER_JOB)
    batches = map_parallel(run_job, starts, description, parallel=use_workers)
    return dict(zip(inputs, itertools.chain.from_iterable(batches), strict=True))
