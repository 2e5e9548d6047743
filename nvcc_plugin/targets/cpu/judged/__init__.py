"""The CPU target with nvcc as its judge, so that code which a GPU would reject does not pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from nvcc_plugin import process
from nvcc_plugin.console import Console
from nvcc_plugin.diagnosis.subject import Platform
from nvcc_plugin.errors import BuildError, CompilerError, CudaError, NeedsGpuError
from nvcc_plugin.inspection.inspected import Inspected
from nvcc_plugin.options import RunOptions
from nvcc_plugin.program.runner import Runner
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.cpu.judged import registers
from nvcc_plugin.targets.cpu.target import CpuTarget, require_symbolizer
from nvcc_plugin.targets.protocol import Builder, BuildRequest, Built, Object, Program, Target


@dataclass(frozen=True)
class JudgedTarget(Target):
    """Both build the code side by side. nvcc's errors and warnings count, and the CPU runs it."""

    cpu: CpuTarget
    judge: Builder
    judges_platform: Platform

    name = "cpu"
    is_fallback = True

    @property
    def platform(self) -> Platform:
        return self.judges_platform._replace(is_simulated=True)

    def check_ready(self, request: BuildRequest, options: RunOptions, console: Console) -> None:
        require_symbolizer(options)

    def compile(self, request: BuildRequest) -> list[Object]:
        return self.unjudged().compile(request)

    def link(self, objects: Sequence[Object], request: BuildRequest) -> Program:
        return self.cpu.link(objects, request)

    def sanitize(self, runner: Runner) -> Inspected:
        return self.cpu.sanitize(runner)

    def profile(self, runner: Runner) -> Inspected:
        return self.cpu.profile(runner)

    def unjudged(self) -> Target:
        return replace(self.cpu, is_judged=True)

    def build(self, request: BuildRequest, *, links: bool = True) -> Built:
        judged, own = process.side_by_side(
            partial(_attempt, partial(self._judged, request, links=links)),
            partial(_attempt, partial(self.unjudged().build, request, links=links)),
        )
        if isinstance(judged, CudaError):
            return _despite(judged, own, request.project)
        passed_on = " ".join((*request.flags.values("-Xptxas"), *request.flags.values("-Xnvlink")))
        is_verbose = not {"-v", "--verbose"}.isdisjoint(passed_on.replace(",", " ").split())
        wants_counts = is_verbose or request.flags.has("-res-usage")
        log = judged.log if wants_counts else registers.without_counts(judged.log)
        if isinstance(own, CudaError):
            refusal = _refusal(own, request.project, is_judged=not links or bool(judged.binary))
            return Built((), log=log, for_a_gpu=judged.binary, refusal=refusal)
        own = self._with_register_counts(own, judged, request)
        # The notices of nvcc's link are about running its program, which nothing here does.
        notices = Built.of(judged.objects).notices + own.notices
        return own._replace(log=log, notices=notices, for_a_gpu=judged.binary)

    def _judged(self, request: BuildRequest, *, links: bool) -> Built:
        """An nvcc that lacks only a library to link can still judge the code."""
        counting = () if request.plain else (registers.COUNTING_FLAG,)
        request = request._replace(purpose="run", flags=request.flags.plus(*counting))
        try:
            return self.judge.build(request, links=links)
        except CompilerError as error:
            from nvcc_plugin.targets.cpu.judged.absent_libraries import lacks_library_to_link

            if not lacks_library_to_link(str(error)):
                raise
        return self.judge.build(request, links=False)

    def _with_register_counts(self, own: Built, judged: Built, request: BuildRequest) -> Built:
        """So that the CPU refuses a block whose registers would not fit on a GPU."""
        logs = {each.source: each.log for each in judged.objects}
        objects = [registers.with_register_counts(o, logs.get(o.source, "")) for o in own.objects]
        if own.binary and objects != list(own.objects):
            return own._replace(objects=objects, binary=self.cpu.link(objects, request).binary)
        return own._replace(objects=objects)


def _attempt(build: Callable[[], Built]) -> Built | CudaError:
    try:
        return build()
    except CudaError as error:
        return error


def _despite(objection: CudaError, own: Built | CudaError, project: Project) -> Built:
    """The CPU's build stands only if nvcc lacks a library's headers, and so could not judge."""
    from nvcc_plugin.targets.cpu.judged.absent_libraries import libraries_without_headers

    log = str(objection) if isinstance(objection, CompilerError) else ""
    absent = libraries_without_headers(log, project)
    if not absent:
        raise objection
    if isinstance(own, CudaError):
        raise own
    remark = f"nvcc lacks {' and '.join(absent)}, so it has not checked this program."
    return own._replace(remarks=(remark, *own.remarks))


def _refusal(error: CudaError, project: Project, *, is_judged: bool) -> CudaError:
    """nvcc had no objection. `is_judged` is false if it lacked a library, and so did not link."""
    from nvcc_plugin.build.explanation import explain

    if not isinstance(error, CompilerError):
        return error
    if not is_judged:
        return BuildError(explain(str(error), project))
    lead = "nvcc accepts this program, but the CPU target does not, so it needs a GPU."
    return NeedsGpuError(f"{lead}\n{explain(str(error), project)}")
