"""What the CPU target does not cover, and the message for a program that uses it.

Nothing is refused for a mere mention. A library's header is replaced by an empty one, the compiler
finds what the program really uses, and its errors are turned into one sentence for each thing.
"""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.errors import MissingToolError, NeedsGpuError
from nvcc_plugin.results.place import Place
from nvcc_plugin.source.project import Project
from nvcc_plugin.source.tokens import line_of, tokenize
from nvcc_plugin.targets.cpu import cccl
from nvcc_plugin.targets.cpu.settings import INCLUDE_DIR
from nvcc_plugin.toolchain.cccl import why_unusable

_MOST_LINES = 5
_ADVICE = (
    "The CPU target does not cover it. Run it on a machine with an NVIDIA GPU "
    "(on Colab: Runtime > Change runtime type)."
)


@dataclass(frozen=True)
class Feature:
    title: str
    names: str
    """A pattern for the identifiers that belong to it."""
    headers: str = "(?!)"
    owner: str = ""
    """Such as "cuBLAS's", if the target covers a part of it and so refuses only single names."""


class _Use(NamedTuple):
    name: str
    where: str = ""
    """Such as `, line 3`."""
    scope: str = ""
    """The outermost namespace or class in which it was sought."""


_FEATURES = (
    Feature(
        "cuBLAS", r"cublas[A-Z]\w*|CUBLAS\w*_\w+|CUDA_[RC]_\d+\w+", r"cublas\w*\.h", "cuBLAS's"
    ),
    Feature("cuRAND", r"curand([A-Z_]\w*)?|CURAND_\w+", r"curand\w*\.h", "cuRAND's"),
    Feature("cuFFT", r"cufft[A-Z]\w*|CUFFT_\w+", r"cufft\w*\.h", "cuFFT's"),
    Feature("cuSPARSE", r"cusparse[A-Z]\w*|CUSPARSE_\w+", r"cusparse\w*\.h"),
    Feature("cuSOLVER", r"cusolver[A-Z]\w*|CUSOLVER_\w+", r"cusolver\w*\.h"),
    Feature("cuDNN", r"cudnn[A-Z]\w*|CUDNN_\w+", r"cudnn\w*\.h"),
    Feature("NCCL", r"nccl[A-Z]\w*", r"nccl\.h"),
    Feature("NPP", r"npp[is]?[A-Z]\w*|Npp\w+", r"npp\w*\.h"),
    Feature("NVML", r"nvml[A-Z]\w*|NVML_\w+", r"nvml\.h"),
    Feature("NVRTC", r"nvrtc[A-Z]\w*", r"nvrtc\.h"),
    Feature("CUB", r"cub", r"cub/.+", "CUB's"),
    Feature("CUTLASS", r"cutlass|cute", r"(cutlass|cute)/.+"),
    Feature("nvstd::function", r"nvstd", r"nvfunctional"),
    Feature("NVTX's C++ interface", r"nvtx3|NVTX3_\w+", r"nvtx3/nvtx3\.hpp"),
    Feature("the tensor core API (wmma)", r"nvcuda|wmma", r"mma\.h", "wmma's"),
    Feature("an 8-bit or narrower float", r"__nv_fp[468]\w*", r"cuda_fp[468]\.h"),
    Feature("an asynchronous pipeline", r"__(pipeline|mbarrier)_\w+", r"cuda_(pipe|awbar)\w+\.h"),
    Feature("a thread block cluster", r"__cluster\w+|this_cluster|cluster_group|cuda\w*Cluster\w*"),
    Feature("graphics interoperation", r"cuda(Graphics|GL|EGL)\w+", r"cuda_\w+_interop\.h"),
    Feature("a graph", r"cuda\w*(Graph|Capture|Capturing|NodeParams)\w*", owner="the graph API's"),
    Feature(
        "a texture",
        r"(tex|surf)([123]D|Cubemap)\w*"
        r"|cuda\w*(Texture|Surface|Array|Channel|Resource(Desc|Type)|(Filter|Address|Read)Mode)\w*",
        r"(cuda_)?(texture|surface)_\w*(types|functions)\.h|channel_descriptor\.h",
        "the texture API's",
    ),
    Feature("memory shared between processes", r"cudaIpc\w+"),
    Feature(
        "the driver API",
        r"cu(Init|Ctx|Device|Driver|Event|Func|Get|Graph|Launch|Library|Link|Mem|Module|Occupancy"
        r"|Pointer|Stream|Tensor|Tex)\w*|CU[a-z]\w+|CU_\w+|CUDA_(SUCCESS|ERROR_\w+)",
        r"cudaTypedefs\.h",
    ),
)

_CCCL_LIBRARIES = {"thrust": "Thrust", "cuda": "libcu++", "nv": "libcu++"}

_LIBRARY = re.compile(
    r":?(lib)?(cuda|cudart|cudadevrt|culibos|cublas\w*|curand|cufftw?|cusparse\w*|cusolver\w*"
    r"|cudnn\w*|nccl|npp\w+|nvrtc|nvidia-ml|nvToolsExt|nvJitLink)(_static)?(\.(so[.\d]*|a))?"
)
_LOOKS_LIKE_CUDA = re.compile(r"(cuda|nvtx)[A-Z]\w*|CUDART_\w+|__[a-z]\w+|atomic[A-Z]\w*")
_ERROR = re.compile(r"^(?P<file>.+?):(?P<line>\d+):(?:\d+:)? (?:fatal )?[Ee]rror: (?P<text>.*)")
_UNDECLARED = re.compile(
    r"'(?:\w+::)*(\w+)'(?: in namespace '\w+')? (?:was not declared|has not been declared"
    r"|does not name|is not a (?:namespace-name|member of))"
    r"|(?:undeclared identifier|unknown type name|no \w+ named|no arguments to) '(\w+)'"
)
_UNDEFINED = re.compile(r"undefined (?:reference to [`']|symbol: )(\w+)")
_SCOPE = re.compile(
    r"(?:\b(?:of|in|namespace) '|^'(?=\w+::|\w+ ))(?:const )?(?:struct |class )?(\w+)(?=::|<|')"
)
_CUB_CLASS = re.compile(
    r"(Block|Warp|Device)(Adjacent|Copy|Discontinuity|Exchange|Memcpy|Merge|Radix|Raking|RunLength"
    r"|Segmented|Shuffle)\w*|\w+(In|Out)putIterator"
)
_CUDA_SCOPE = re.compile(r"cooperative_groups|cuda\w*")
_ASSEMBLY_ERROR = re.compile(r"\basm\b|constraint|instruction|register name|mnemonic|operand")
_PTX = re.compile(
    r"\w\.(?:[busf](?:8|16|32|64)|sync|pred|gl|cta|sys|async)\b|%%?[a-z]{4}|\b(?:trap|exit);"
)
# Compilers do not always quote these, so they are also sought on the lines that have errors.
_UNQUOTED = re.compile(r"\b(?:namespace +(nvcuda|thrust|cub|cuda|cute)|(__cluster_dims__))\b")


def shim_headers(project: Project, *, has_cccl: bool) -> dict[str, str]:
    """The text that replaces each header of NVIDIA's which is included and which we lack."""
    patterns = [each.headers for each in _FEATURES]
    if not has_cccl:
        patterns.append(cccl.HEADER.pattern)
    return {
        name: "#include <cub/cub.cuh>\n" if name.startswith("cub/") else ""
        for name in sorted(project.included_names)
        if any(re.fullmatch(pattern, name) for pattern in patterns)
        and ".." not in PurePosixPath(name).parts
        and not (INCLUDE_DIR / name).is_file()
    }


def is_nvidia_library(name: str) -> bool:
    """Whether `-l<name>` asks for one of NVIDIA's libraries, which this target never links."""
    return bool(_LIBRARY.fullmatch(name))


def raise_if_unsupported(log: str, project: Project, flags: Flags) -> None:
    """Raise `NeedsGpuError` if a failed build's errors come from what is not covered."""
    log = log.replace("\u2018", "'").replace("\u2019", "'")
    uses = list(_undeclared_names(log, project))
    _raise_if_cccl_is_missing(uses, project, flags)
    # Of what the target has, the program only lacks the #include, or it is in a .cpp file.
    uses = [use for use in uses if use.scope or use.name not in _covered_names()]
    sentences: dict[str, str] = {}
    # A call's constants are reported before the function, which says more.
    for use in sorted(uses, key=lambda use: use.name.isupper()):
        if feature := _feature_of(use.name) or _feature_of(use.scope, in_part=True):
            sentences.setdefault(feature.title, _refusal(feature, use))
    if place := _inline_ptx(log, project):
        sentences["PTX"] = _needs_gpu("inline PTX", f"`asm`, {place}")
    if sentences:
        raise NeedsGpuError("\n".join([*list(sentences.values())[:_MOST_LINES], _ADVICE]))

    for use in uses:
        is_cudas = _CUDA_SCOPE.fullmatch(use.scope) or _LOOKS_LIKE_CUDA.fullmatch(use.name)
        # After a syntax error, the rewriter's own names can be undeclared too.
        if is_cudas and project.mentions(use.name):
            sentences.setdefault(use.name, _unknown(use.name, use.where))
    if sentences:
        raise NeedsGpuError("\n".join(list(sentences.values())[:_MOST_LINES]))


def _raise_if_cccl_is_missing(uses: list[_Use], project: Project, flags: Flags) -> None:
    if not any(map(cccl.HEADER.fullmatch, project.included_names)):
        return
    for use in uses:
        word = "nv" if use.name.startswith("NV_") else use.scope or use.name
        if word in _CCCL_LIBRARIES:
            found = cccl.installed_for(project, flags)
            if found and found.is_usable:
                return
            raise MissingToolError(
                f"This program uses {_CCCL_LIBRARIES[word]} (`{use.name}`{use.where}). For that "
                f"the CPU target needs version 3 of NVIDIA's CCCL. {why_unusable(found)}"
            )


def _feature_of(name: str, *, in_part: bool = False) -> Feature | None:
    features = (each for each in _FEATURES if each.owner or not in_part)
    return next((each for each in features if re.fullmatch(each.names, name)), None)


def _refusal(feature: Feature, use: _Use) -> str:
    if not feature.owner:
        return _needs_gpu(feature.title, f"`{use.name}`{use.where}")
    sentence = f"{feature.owner} `{use.name}`{use.where}{',' * bool(use.where)} needs a GPU."
    return re.sub("^the ", "The ", sentence)


def _needs_gpu(title: str, evidence: str) -> str:
    return f"This program uses {title} ({evidence}), which needs a GPU."


def _unknown(name: str, where: str) -> str:
    sentence = f"The CPU target does not know `{name}`{where}. If it is CUDA's, it needs a GPU."
    known = filter(_LOOKS_LIKE_CUDA.fullmatch, _covered_names())
    close = difflib.get_close_matches(name, list(known), n=1, cutoff=0.8)
    return f"{sentence} Did you mean `{close[0]}`?" if close else sentence


@cache
def _covered_names() -> frozenset[str]:
    headers = [*INCLUDE_DIR.glob("*.h"), *INCLUDE_DIR.glob("nvcc_plugin/**/*.*")]
    tokens = (token for path in headers for token in tokenize(path.read_text("utf-8")))
    return frozenset(token.text for token in tokens if token.kind == "name")


def _undeclared_names(log: str, project: Project) -> Iterator[_Use]:
    for line in log.splitlines():
        if undefined := _UNDEFINED.search(line):
            if _feature_of(undefined[1]):
                yield _Use(undefined[1])
        elif error := _ERROR.match(line):
            place = Place.at(error["file"], int(error["line"]), project.folder)
            if found := _UNDECLARED.search(error["text"]) or _UNQUOTED.search(place.text):
                name, scope = found[1] or found[2], _SCOPE.search(error["text"])
                implied = "cub" if _is_cubs_without_scope(name, project) else ""
                yield _Use(name, f", {place}", scope[1] if scope else implied)


def _is_cubs_without_scope(name: str, project: Project) -> bool:
    return bool(_CUB_CLASS.fullmatch(name)) and any(
        re.search(r"\busing\s+namespace\s+cub\b", file.text) for file in project.files.values()
    )


def _inline_ptx(log: str, project: Project) -> Place | None:
    """The PTX statement that the compiler or the assembler refused, if there is one."""
    errors = [line for line in log.splitlines() if "rror" in line and _ASSEMBLY_ERROR.search(line)]
    if not errors and "Assembler messages" not in log and "<inline asm>" not in log:
        return None
    places = [
        Place.at(str(file.path), line_of(file.text, offset), project.folder)
        for file in project.files.values()
        for offset in _ptx_offsets(file.text)
    ]
    named = (place for place in places if f"{Path(place.file).name}:{place.line}:" in log)
    return next(named, places[0] if places else None)


def _ptx_offsets(source: str) -> Iterator[int]:
    statement = None
    for token in tokenize(source):
        if token.text in ("asm", "__asm", "__asm__"):
            statement = token.start
        elif token.text == ";":
            statement = None
        elif statement is not None and token.kind == "string" and _PTX.search(token.text):
            yield statement
            statement = None
