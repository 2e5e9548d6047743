"""Makes one call again in a program of its own, which the tools for whole programs can watch."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.kernels.calls import Call
from nvcc_plugin.kernels.child.messages import request_for
from nvcc_plugin.kernels.child.worker import Worker
from nvcc_plugin.kernels.failures import CallError, warn
from nvcc_plugin.kernels.loaded import Loaded
from nvcc_plugin.options import RunOptions
from nvcc_plugin.program.events import UNCHECKED, USUAL_SEED, shuffled
from nvcc_plugin.results.run import RunResult
from nvcc_plugin.running.execution import execute
from nvcc_plugin.vocabulary import speaking


def run(loaded: Loaded, call: Call, options: RunOptions) -> RunResult:
    """Raises if the call fails, unless that is what the checks were asked to find."""
    request = request_for(call, loaded.changed_variables(), {}, wants_outputs=False)
    runs = beside_the_builds("runs")
    with loaded.building() as console, tempfile.NamedTemporaryFile(dir=runs) as file:
        file.writelines((request.table, *request.arrays))
        file.flush()
        options = replace(options, stdin_file=file.name, timeout=call.timeout)
        with loaded.recipe.programs(call.function.image.entries, options) as programs:
            result = execute(programs, options, runs, console)
    if result.failure and not (options.sanitize and result.findings):
        raise CallError(result.failure)
    for notice in result.notices:
        warn(notice)
    return result


@contextmanager
def worker_apart(loaded: Loaded, call: Call, *, is_checked: bool = True) -> Iterator[Worker]:
    """A fault in this process would end CUDA for all that follows."""
    image = call.function.image
    with loaded.building() as console:
        is_built = loaded.is_on_cpu and image.first_built.exists()
        server = image.first_built if is_built else loaded.recipe.server(image.entries, console)
    environment = {**loaded.environment, **shuffled(USUAL_SEED)} if is_checked else UNCHECKED
    worker = Worker(server, loaded.recipe, environment)
    try:
        with speaking(loaded.vocabulary):
            yield worker
    finally:
        worker.end()
