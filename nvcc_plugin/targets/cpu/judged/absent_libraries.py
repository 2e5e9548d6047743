"""Tells when nvcc refused a program only because one of NVIDIA's libraries is not installed.

That need not stop a build for the CPU, which links none of them. And where the program needs a GPU,
installing the library would not help.
"""

import re

from nvcc_plugin.build.hints import absent_headers, absent_libraries
from nvcc_plugin.build.packages import package_of
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.cpu.unsupported import is_nvidia_library, shim_headers

_UNLINKED_CALL = re.compile(r"undefined (?:reference to .|symbol: )cu(?:blas|rand|fft)?[A-Z]")
_REMOVED = "nvToolsExt"  # No installation of a recent CUDA has it, so a GPU would refuse it too.


def libraries_without_headers(nvcc_log: str, project: Project) -> list[str]:
    """A header stands for itself if its library is not known."""
    replaced = shim_headers(project, has_cccl=False)
    names = (
        package.name if package else header
        for header in absent_headers(nvcc_log)
        if (package := package_of(header)) or header in replaced
    )
    return list(dict.fromkeys(names))


def lacks_library_to_link(nvcc_log: str) -> bool:
    absent = (name for name in absent_libraries(nvcc_log) if name != _REMOVED)
    return any(map(is_nvidia_library, absent)) or bool(_UNLINKED_CALL.search(nvcc_log))
