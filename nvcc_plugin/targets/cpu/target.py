"""The CPU target."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from nvcc_plugin import process
from nvcc_plugin.build.flags import check_known
from nvcc_plugin.console import Console
from nvcc_plugin.diagnosis.subject import Platform
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.inspection.inspected import Inspected
from nvcc_plugin.options import RunOptions
from nvcc_plugin.program.events import USUAL_SEED, shuffled
from nvcc_plugin.program.runner import Runner
from nvcc_plugin.targets.cpu.linking import link
from nvcc_plugin.targets.cpu.objects import compile_object
from nvcc_plugin.targets.cpu.runtime_parts import build_part, libraries_used_by, runtime_parts
from nvcc_plugin.targets.cpu.settings import INCLUDE_DIR, Settings
from nvcc_plugin.targets.cpu.unsupported import raise_if_unsupported
from nvcc_plugin.targets.protocol import BuildRequest, Built, Object, Program, Target
from nvcc_plugin.toolchain.architecture import check_spelling

_LEAK_CHECK = {"NVCC_PLUGIN_LEAK_CHECK": "1"}
_OTHER_NUMBERS = "On the CPU, cuRAND's numbers are not those that a GPU would draw."


@dataclass(frozen=True)
class CpuTarget(Target):
    is_fallback: bool = False
    is_judged: bool = False
    """Whether nvcc builds the code too."""

    name = "cpu"
    include_dir = INCLUDE_DIR

    @property
    def platform(self) -> Platform:
        return Platform(is_simulated=True)

    def check_ready(self, request: BuildRequest, options: RunOptions, console: Console) -> None:
        check_known(request.flags, console.warn)
        require_symbolizer(options)

    def build(self, request: BuildRequest, *, links: bool = True) -> Built:
        built = super().build(request, links=links)
        if "curand" in libraries_used_by(each.path for each in built.objects):
            return built._replace(remarks=(_OTHER_NUMBERS,))
        return built

    def compile(self, request: BuildRequest) -> list[Object]:
        check_spelling(request.flags.values("-arch"))
        project, settings = request.project, Settings.of(request)
        compile_one = partial(compile_object, force=request.force, is_judged=self.is_judged)
        steps: list[Callable[[], object]] = [
            partial(compile_one, project, source, settings) for source in project.sources
        ]
        # The first build of all would otherwise leave a core idle, and then wait for these.
        steps += [partial(build_part, part, settings) for part in runtime_parts(settings)]
        with _naming_what_needs_a_gpu(request):
            built = process.parallel(lambda step: step(), steps)
        return [each for each in built if isinstance(each, Object)]

    def link(self, objects: Sequence[Object], request: BuildRequest) -> Program:
        settings, folder = Settings.of(request), request.project.folder
        runtime = [build_part(part, settings) for part in runtime_parts(settings)]
        with _naming_what_needs_a_gpu(request):
            return link(objects, runtime, settings, folder, force=request.force)

    def sanitize(self, runner: Runner) -> Inspected:
        environment = shuffled(USUAL_SEED) | dict(runner.environment)
        if runner.options.leak_check:
            environment |= _LEAK_CHECK
        return Inspected([runner.run(environment=environment)])

    def profile(self, runner: Runner) -> Inspected:
        from nvcc_plugin.targets.cpu.reports import access_profile, timeline, trace

        options = runner.options
        environment = {
            **(trace.environment(options) if options.trace else {}),
            **(timeline.ENVIRONMENT if options.profiler == "nsys" else {}),
        }
        run = runner.run(environment=environment)
        inspected = Inspected([run])
        if options.trace:
            found = trace.read_trace(run.events, runner.binary, runner.project, options.kernels)
            inspected = inspected._replace(trace=found)
        if options.profile or not options.trace:
            inspected = inspected._replace(profile=access_profile.read_profile(run, runner))
        return inspected


def require_symbolizer(options: RunOptions) -> None:
    if options.profile or options.trace or options.sanitize:
        from nvcc_plugin.diagnosis.places import find_symbolizer

        find_symbolizer()


@contextmanager
def _naming_what_needs_a_gpu(request: BuildRequest) -> Iterator[None]:
    try:
        yield
    except CompilerError as error:
        raise_if_unsupported(str(error), request.project, request.flags)
        raise
