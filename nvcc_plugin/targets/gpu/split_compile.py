"""Runs nvcc's host and device chains side by side.

`nvcc --dryrun` prints the steps that nvcc would run one after another. Two chains of them are
independent but for the module id, a name that the host front end writes and the device compiler
reads. Here each makes its own, and the device chain runs again in the rare case that they differ.
"""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import process
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.host_step import anticipate_host, compile_host
from nvcc_plugin.targets.gpu.shell_safety import Scratch
from nvcc_plugin.targets.gpu.unit import Unit

HOST = ("preprocess host", "cudafe++")
DEVICE = ("preprocess device", "cicc", "ptxas", "fatbinary")
_LAST = "compile host"
_FOR_AN_OBJECT = {*HOST, *DEVICE, _LAST}
_FOR_A_CUBIN = set(DEVICE[:3])
_MODULE_ID = "--module_id_file_name"
_OWN_MODULE_ID = "device.module_id"

StepRunner = Callable[[process.Command], process.Completed]


class Plan(NamedTuple):
    steps: Mapping[str, list[str]]
    """As nvcc would run them, and in its order."""
    folder: Path
    environment: Mapping[str, str]
    scratch: Path

    def command(self, kind: str) -> process.Command:
        """The step as we run it: it also lists what it reads, or makes a module id of its own."""
        tool, *words = self.steps[kind]
        if kind.startswith("preprocess"):
            words += ["-MD", "-MF", str(self.scratch / f"{kind.split()[1]}.d")]
        elif kind == "cicc" and "cudafe++" in self.steps:
            words[words.index(_MODULE_ID) + 1] = str(self.scratch / _OWN_MODULE_ID)
            words.insert(0, "--gen_module_id_file")
        return process.Command([tool, *words], self.folder, self.environment)

    def file_after(self, kind: str, flag: str) -> Path:
        return Path(self.steps[kind][self.steps[kind].index(flag) + 1])


def plan_for(unit: Unit, scratch: Scratch) -> Plan | None:
    is_cuda = unit.source.suffix.lower() == ".cu"
    return read_plan(unit.command(scratch), scratch.path) if is_cuda else None


def read_plan(nvcc: process.Command, scratch: Path) -> Plan | None:
    """None unless every line of the plan is recognised."""
    arguments = [*nvcc.arguments, "--dryrun", "--keep", "--keep-dir", scratch]
    answer = process.capture(process.Command(arguments, nvcc.folder, nvcc.environment))
    environment = dict(nvcc.environment)
    steps: dict[str, list[str]] = {}
    for line in answer.output.splitlines():
        if setting := re.fullmatch(r"#\$ (\w+)=(.*)", line):
            environment[setting[1]] = setting[2]
            continue
        words = _words(line.replace("$CICC_PATH", environment.get("CICC_PATH", "$")))
        if not words or (kind := _kind(words)) in steps:
            return None
        steps[kind] = words
    makes_an_object = set(steps) | {"ptxas"} == _FOR_AN_OBJECT and list(steps)[-1] == _LAST
    if answer.returncode or not (makes_an_object or set(steps) == _FOR_A_CUBIN):
        return None
    if not all(_MODULE_ID in steps[kind] for kind in {"cudafe++", "cicc"} & set(steps)):
        return None
    return Plan(steps, nvcc.folder or Path(), environment, scratch)


def run_plan(
    plan: Plan, compiler: Compiler, runners: Mapping[str, StepRunner] | None = None
) -> process.Completed:
    """Gives what nvcc would print, and leaves depfiles in the plan's scratch folder.

    `runners` has other ways to run some of the steps.
    """
    ways: dict[str, StepRunner] = {_LAST: partial(compile_host, compiler), **(runners or {})}
    done: dict[str, process.Completed] = {}

    def run(kinds: Sequence[str], command_of: Callable[[str], process.Command]) -> bool:
        for kind in filter(plan.steps.__contains__, kinds):
            done[kind] = ways.get(kind, process.capture)(command_of(kind))
            if done[kind].returncode:
                return False
        return True

    def as_nvcc_would(kind: str) -> process.Command:
        return process.Command(plan.steps[kind], plan.folder, plan.environment)

    def run_device() -> bool:
        if not run(DEVICE[:2], plan.command):
            return False
        rest = partial(run, DEVICE[2:], plan.command)
        if HOST[-1] not in done or done[HOST[-1]].returncode:
            return rest()
        ahead = partial(anticipate_host, compiler, plan.command(_LAST))
        return process.side_by_side(rest, ahead)[0]

    host_ok, device_ok = process.side_by_side(partial(run, HOST, plan.command), run_device)
    if host_ok and module_ids_differ(plan):
        device_ok = run(DEVICE[1:], as_nvcc_would)
    if host_ok and device_ok:
        run([_LAST], plan.command)
    return _as_if_in_order([done[kind] for kind in plan.steps if kind in done])


def module_ids_differ(plan: Plan) -> bool:
    own = plan.scratch / _OWN_MODULE_ID
    return own.exists() and own.read_bytes() != plan.file_after("cicc", _MODULE_ID).read_bytes()


def _words(line: str) -> list[str]:
    if not line.startswith("#$ ") or re.search(r"[$`]", line[3:]):
        return []
    try:
        return shlex.split(line[3:])
    except ValueError:
        return []


def _kind(words: list[str]) -> str:
    if "-E" in words and words[-1].endswith(".cpp4.ii"):
        return "preprocess host"
    if "-E" in words and words[-1].endswith(".cpp1.ii"):
        return "preprocess device"
    if "-c" in words and any(word.endswith(".cudafe1.cpp") for word in words):
        return _LAST
    return Path(words[0]).name


def _as_if_in_order(results: list[process.Completed]) -> process.Completed:
    """nvcc would have stopped at the first failure."""
    output = ""
    for result in results:
        output += result.output
        if result.returncode:
            return process.Completed(result.returncode, "", output)
    return process.Completed(0, "", output)
