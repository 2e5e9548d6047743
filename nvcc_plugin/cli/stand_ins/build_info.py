"""What the nvcc stand-in writes into the files that it makes, so that each can be moved or copied.

Each step of a build is a line of JSON in a section that the linker gathers from every object. From
this build info, the other stand-ins know a program's target, and can build it again with checks.
"""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from nvcc_plugin.errors import UsageError
from nvcc_plugin.files import file_digest
from nvcc_plugin.results.place import shown_path
from nvcc_plugin.results.run import TargetName

VERSION = 1

_LEAD = "nvcc-plugin mark "
"""This and the fields of `BuildStep` are a stored format."""
_RECORD = re.compile(rf"{_LEAD}(\d+) (\{{.*?\}})\0".encode())


class BuildStep(NamedTuple):
    step: Literal["compile", "device link", "link"]
    target: TargetName
    folder: str
    flags: list[str]
    source: str = ""
    digests: dict[str, str] = {}  # noqa: RUF012
    """Of the user's files that doing the step again would read."""

    @property
    def changed_files(self) -> list[str]:
        paths = {name: Path(self.folder, name) for name in self.digests}
        return [n for n, p in paths.items() if not p.is_file() or file_digest(p) != self.digests[n]]


def digests_of(files: Iterable[str], folder: Path) -> dict[str, str]:
    return {shown_path(name, folder): file_digest(folder / name) for name in files}


def as_source(steps: Sequence[BuildStep]) -> str:
    """C or C++ whose object holds the steps."""
    texts = (f"{_LEAD}{VERSION} {json.dumps(step._asdict())}" for step in steps)
    return section(".nvcc_plugin", *texts)


def section(name: str, *texts: str) -> str:
    """C or C++ that puts these strings in a section which is never loaded."""
    lines = [f'.pushsection {name},"",%progbits']
    lines += [f".byte {','.join(map(str, text.encode()))},0" for text in texts]
    return f"__asm__({json.dumps(chr(10).join([*lines, '.popsection']))});\n"


def is_object_code(path: Path) -> bool:
    """Whether it begins as an ELF file or an archive does."""
    with path.open("rb") as file:
        return file.read(4) in (b"\x7fELF", b"!<ar")


def read_build_info(path: Path) -> list[BuildStep]:
    """Those of an object, a library or a program. Any other file has none."""
    try:
        data = path.read_bytes() if is_object_code(path) else b""
    except OSError:
        return []
    found = _RECORD.findall(data)
    if any(int(version) > VERSION for version, _ in found):
        raise UsageError(f"{path} was built by a newer nvcc-plugin. Build it again.")
    return [BuildStep(**json.loads(text)) for _, text in found]
