"""What CMake needs to take the nvcc stand-in for a compiler, where that builds for the CPU.

CMake learns a toolkit's layout from `nvcc -v`, and links with the first word of the link line that
it finds there. Ours names a script that has the stand-in link, so that the runtime is added.
"""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nvcc_plugin.cli.stand_ins.folder import LINKER, helper_script
from nvcc_plugin.files import write_atomically
from nvcc_plugin.targets.placement import cpu_target
from nvcc_plugin.toolchain.architecture import DEFAULT_CAPABILITY

QUESTION = ("-v", "__cmake_determine_cuda")


def as_nvcc_words(link_line: Sequence[str]) -> list[str]:
    words = (f"-optf={word[1:]}" if word.startswith("@") else word for word in link_line)
    return [*words, "-forward-unknown-opts"]


def verbose_lines() -> str:
    linker = helper_script(LINKER)
    root = _toolkit(linker.parent.parent)
    libraries = f"-L{shlex.quote(str(root / 'lib64'))}"
    lines = (
        f"TOP={root}",
        f'INCLUDES="-I{root}/include"',
        f"LIBRARIES={libraries}",
        f"compile for the CPU, as if for -arch compute_{DEFAULT_CAPABILITY}",
        f"{shlex.quote(str(linker))} {libraries} -lcudart_static",
    )
    return "\n".join(f"#$ {line}" for line in lines)


def _toolkit(stand_ins: Path) -> Path:
    """Has the files by which CMake knows a toolkit. A build for a GPU must never see it."""
    root = stand_ins / "cpu-toolkit"
    (root / "nvvm/libdevice").mkdir(parents=True, exist_ok=True)
    for name, target in (("include", cpu_target().include_dir), ("bin", stand_ins / "bin")):
        with suppress(FileExistsError):
            (root / name).symlink_to(target)
    for name in ("libcudart.so", "libcudart_static.a", "libcudadevrt.a"):
        if not (library := root / "lib64" / name).exists():
            write_atomically(library, b"!<arch>\n")  # Empty, since the stand-in adds the runtime.
    return root
