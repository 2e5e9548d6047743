"""The runtime's own code runs the programs cleanly under AddressSanitizer and UBSan."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from cpu.conformance.test_programs import FLAGS, NAMES, PROGRAMS, SUMMARY, architecture
from support import cases

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.program.events import EVENTS_VARIABLE
from nvcc_plugin.source.project import scan
from nvcc_plugin.targets.cpu import runtime_parts, target
from nvcc_plugin.targets.protocol import BuildRequest

pytestmark = pytest.mark.slow

# Fibers leave their stacks without returning, so the guards around local variables would go stale.
INSTRUMENTING = (
    "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all --param asan-stack=0"
)
CHECKED = [
    *("accesses", "host_buffers", "host_code", "ordered_streams"),
    *("races", "shuffles", "spins", "unwritten"),
]
OPTIONS = "detect_leaks=0:handle_segv=0:use_sigaltstack=0:allocator_may_return_null=1"


@pytest.fixture
def run_sanitized(monkeypatch, tmp_path):
    def parts(settings):
        usual = runtime_parts.runtime_parts(settings)
        return [replace(part, optimization=INSTRUMENTING.split()) for part in usual]

    def run(folder, name, words, purpose, arguments=()):
        flags = Flags.parse([*words, "-lasan", "-lubsan"])
        project = scan(folder, [Path(f"{name}.cu")], [cases.CASES])
        request = BuildRequest(project, flags, purpose=purpose)
        binary = target.CpuTarget().link(target.CpuTarget().compile(request), request).binary
        assert b"__asan_report_store" in binary.read_bytes()
        environment = {**os.environ, "ASAN_OPTIONS": OPTIONS, EVENTS_VARIABLE: str(tmp_path)}
        ran = subprocess.run([binary, *arguments], capture_output=True, text=True, env=environment)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    monkeypatch.setattr(target, "runtime_parts", parts)
    return run


@pytest.mark.parametrize("name", NAMES)
def test_a_conformance_program(run_sanitized, name):
    words = [*FLAGS.get(name, []), architecture(name)]
    assert SUMMARY.fullmatch(run_sanitized(PROGRAMS, name, words, "run"))


@pytest.mark.parametrize("purpose", ["run", "sanitize", "profile"])
@pytest.mark.parametrize("name", CHECKED)
def test_the_correct_cases_of_the_checks(run_sanitized, tmp_path_factory, name, purpose):
    folder = tmp_path_factory.mktemp(name)
    (folder / f"{name}.cu").write_text(cases.source_of(name))
    names = [case.name for case in cases.correct_cases_in(name)]
    output = run_sanitized(folder, name, [], purpose, names)
    assert all(f"{each}: 0\n" in output for each in names)
