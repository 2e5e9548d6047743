"""One unchanged piece of work through each way in, against its program started by itself."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nvcc_plugin
from benchmarks.figure import Figure, alternate
from benchmarks.session import OURS, session

_PROGRAM = Path(__file__).with_name("kernels") / "heat.cu"
_SIDES = (64, 4096)
_SET_UP = f"""
%load_ext nvcc_plugin.shell
%env NVCC_PLUGIN_TARGET=cpu
import numpy, torch, nvcc_plugin.torch
source = "#define NO_MAIN\\n" + open({str(_PROGRAM)!r}).read()
module = nvcc_plugin.load(source=source)
head = "void heat(torch::Tensor plate)"
body = "{{ solve(plate.data_ptr<float>(), plate.size(0)); }}"
extension = nvcc_plugin.torch.load_inline("heat", head + ";", source + head + body, ["heat"])
"""
_SHOW = "print(f'{{plate[1, {side} // 2]:.1f}}')"
_WAYS = {
    "A cell": "%%cuda --args {side}\n{source}",
    "A module": "plate = numpy.zeros(({side}, {side}), 'f4'); module.solve(plate, {side});" + _SHOW,
    "An extension": "plate = torch.zeros({side}, {side}); extension.heat(plate);" + _SHOW,
    "The stand-in's nvcc, then the program": "!nvcc {path} -o heat && ./heat {side}",
    "The command line": "!{command} run {path} -- {side}",
}


def measure() -> Iterator[Figure]:
    binary = nvcc_plugin.run(_PROGRAM, target="cpu", args=[_SIDES[0]]).binary
    command = Path(sys.executable).with_name("nvcc-plugin")
    with session(OURS) as ours:
        ours.run(_SET_UP)
        for side in _SIDES:
            alone = [str(binary), str(side)]
            expected = subprocess.check_output(alone, text=True).strip()
            for name, way in _WAYS.items():
                cell = way.format(
                    side=side, source=_PROGRAM.read_text(), path=_PROGRAM, command=command
                )
                ours.run(cell, expected)
                times = alternate(partial(ours.run, cell, expected), partial(_seconds, alone))
                yield Figure(f"{name} ÷ the program alone, {side} x {side}", *times)


def _seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started
