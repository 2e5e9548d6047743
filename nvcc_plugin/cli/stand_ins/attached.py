"""Runs a program with the shell's own input and output, and says what went wrong in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.cli.stand_ins.build_info import BuildStep
from nvcc_plugin.cli.terminal import Terminal
from nvcc_plugin.console import Console
from nvcc_plugin.diagnosis.subject import Platform, Subject
from nvcc_plugin.diagnosis.verdict import Verdict, diagnose
from nvcc_plugin.errors import CudaError
from nvcc_plugin.options import BuildOptions, RunOptions
from nvcc_plugin.program.runner import Run, Runner
from nvcc_plugin.running.folders import run_folder
from nvcc_plugin.source.project import Project, scan
from nvcc_plugin.targets.placement import choose_target


@contextmanager
def attached_runner(
    binary: Path, command: Sequence[str], steps: Sequence[BuildStep]
) -> Iterator[Runner]:
    options = RunOptions(args=tuple(command[1:]))
    with run_folder(beside_the_builds("runs")) as folder:
        project = _project_of(steps)
        yield Runner(binary, project, folder, options, Console(), attached_as=command[0])


def verdict_on(run: Run, binary: Path, steps: Sequence[BuildStep]) -> Verdict:
    return diagnose([run], Subject(binary, _project_of(steps), _platform(run, steps)))


def tell(verdict: Verdict, terminal: Terminal) -> None:
    if messages := (*verdict.notices, *verdict.failures):
        terminal.warn("\n".join(["", *messages]))  # The program may not have ended its last line.


def _project_of(steps: Sequence[BuildStep]) -> Project:
    """The sources that are still as they were compiled, whose lines can therefore be quoted."""
    current = [step for step in steps if step.source and not step.changed_files]
    sources = [Path(step.folder, step.source) for step in current]
    folders = [Path(m.folder, name) for m in current for name in Flags.parse(m.flags).values("-I")]
    return scan(Path(steps[0].folder) if steps else Path.cwd(), sources, folders)


def _platform(run: Run, steps: Sequence[BuildStep]) -> Platform:
    """The causes of a GPU's errors may lie in its driver, which takes a while to ask."""
    is_simulated = any(step.target == "cpu" for step in steps)
    if not is_simulated and any(event["event"].endswith("_failed") for event in run.events):
        with suppress(CudaError):
            return choose_target(BuildOptions(target="gpu")).platform
    return Platform(is_simulated)
