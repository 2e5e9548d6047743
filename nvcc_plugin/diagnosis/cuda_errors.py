"""Words a failed launch and a fault, whether a program recorded it or the driver returned it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nvcc_plugin.diagnosis import causes
from nvcc_plugin.diagnosis.subject import Platform
from nvcc_plugin.phrases import listed


class Status(NamedTuple):
    """An error of the runtime, the driver or a library."""

    code: int
    name: str
    text: str

    @property
    def is_cudas(self) -> bool:
        """The runtime and the driver share their numbers, and each library has its own."""
        return self.name.lower().startswith("cuda")

    def cause(self, platform: Platform) -> str | None:
        return causes.error_cause(self.code, platform) if self.is_cudas else None

    def __str__(self) -> str:
        return f"{self.name}, error {self.code}"


class FailedLaunch(NamedTuple):
    status: Status
    kernel: str
    grid: Sequence[int]
    block: Sequence[int]
    shared_bytes: int = 0
    detail: str = ""

    def cause(self, platform: Platform) -> str:
        shape = causes.shape_cause(self.kernel, self.grid, self.block)
        general = self.status.cause(platform)
        if shape and general:
            return f"{general}\nAlso, {shape}"
        known = shape or general or causes.shared_memory_cause(self.status.code, self.shared_bytes)
        return known or f"{self.status.text}. {self.detail}".rstrip()


def not_launched(launches: Iterable[FailedLaunch], platform: Platform) -> list[str]:
    """One message for all the kernels that failed in the same way."""
    kernels: dict[tuple[str, str], list[str]] = {}
    for each in launches:
        kernels.setdefault((str(each.status), each.cause(platform)), []).append(f"`{each.kernel}`")
    messages = []
    for (status, cause), names in kernels.items():
        subject = "Kernels {} were" if len(set(names)) > 1 else "Kernel {} was"
        messages.append(f"{subject.format(listed(names))} not launched ({status}): {cause}")
    return messages


def faulted(status: Status, suspects: Sequence[str | None], where: str = "") -> str:
    """A suspect is None where its name was not kept."""
    names = [f"`{name}`" if name else "an earlier one" for name in suspects]
    subject = f"Kernel {listed(names, 'or')}" if any(suspects) else "A kernel"
    return f"{subject} failed{where} ({status}): {status.text}."
