"""Words the driver's errors, as the launch guard's are worded where they mean the same."""

from collections.abc import Sequence

from nvcc_plugin.diagnosis.cuda_errors import FailedLaunch, Status, faulted, not_launched
from nvcc_plugin.diagnosis.subject import Platform
from nvcc_plugin.kernels.calls import Call
from nvcc_plugin.kernels.failures import CallError
from nvcc_plugin.kernels.gpu.driver import DriverError
from nvcc_plugin.vocabulary import terms

_STICKY = frozenset({226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911})
_RESTART = (
    "CUDA cannot be used again in this process, by PyTorch or CuPy either, until Python is "
    "restarted (in a notebook, restart the kernel)."
)


def is_sticky(error: DriverError) -> bool:
    return error.code in _STICKY


def worded(
    error: DriverError, call: Call | None, unfinished: Sequence[str], platform: Platform
) -> CallError:
    """`unfinished` are the kernels that were launched since the last wait that went well."""
    status = Status(error.code, error.name, error.text)
    if is_sticky(error) and not unfinished:
        return CallError(f"An earlier kernel has faulted. {error}\n{_RESTART}")
    if is_sticky(error):
        cure = f"{_RESTART} After that, {terms().sanitize} finds the line, in a child process."
        return CallError(f"{faulted(status, unfinished)}\n{cure}")
    if call and call.shape and error.function == "cuLaunchKernel":
        launch = FailedLaunch(status, call.function.declared.name, *call.shape[:2])
        return CallError(*not_launched([launch], platform))
    cause = status.cause(platform) or f"{status.text}."
    return CallError(f"{error.function} failed ({status}): {cause}")
