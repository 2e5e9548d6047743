"""What to do about the errors that beginners meet most. Patterns cover nvcc, GCC and Clang."""

import re
import shlex
from collections.abc import Iterator

from nvcc_plugin.build.absent_files import about_colabs_folder, folder_with
from nvcc_plugin.build.packages import package_of
from nvcc_plugin.source.project import Project
from nvcc_plugin.vocabulary import terms, worded

_UNDECLARED = (
    r"""(?:identifier "(?:{0})" is undefined|has no member "(?:{0})"|'(?:{0})' """
    r"""(?:was not declared|is not a member|in namespace|does not name)"""
    r"""|(?:identifier|named) '(?:{0})')"""
)
_HEADERS = {
    "<stdio.h>": "f?printf|puts|scanf|stderr|fopen|FILE",
    "<iostream>": "cout|cerr|cin|endl",
    "<vector>": "vector",
    "<string>": "string",
    "<assert.h>": "assert",
    "<stdint.h>": r"u?int\d+_t",
    "<float.h>": "FLT_M..|DBL_M..|FLT_EPSILON",
    "<unistd.h>": "u?sleep",
    "<cuda_fp16.h>": "half2?|__half2?",
    "<cublas_v2.h>": "cublasHandle_t",
    "<curand.h>": "curandGenerator_t",
    "<curand_kernel.h>": "curandState(?:_t)?|curand_init",
    "<cufft.h>": "cufftHandle|cufftComplex",
}
_HINTS = {
    _UNDECLARED.format("__(?:shfl|shfl_up|shfl_down|shfl_xor|ballot|any|all)"): (
        "The warp functions now end in _sync and take a mask of lanes first, "
        "as in __shfl_down_sync(0xffffffff, value, 1)."
    ),
    r"(texture|surface).? (is not a template|does not name a type)"
    r"|template named '(texture|surface)'": (
        "CUDA 12 removed texture and surface references. Use a texture object "
        "(cudaCreateTextureObject) or a surface object."
    ),
    r"nvToolsExt\.h: No such|cannot find -lnvToolsExt": (
        "NVTX is now only a header: #include <nvtx3/nvToolsExt.h>, and drop -lnvToolsExt."
    ),
    r'__host__ function\("cudaDeviceSynchronize': (
        "Since CUDA 12 a kernel cannot wait for the kernels that it launches. Launch the work "
        "that needs their results into cudaStreamTailLaunch, or from the host."
    ),
    r"'nb' has not been declared|undeclared identifier 'nb'|namespace name\n.*\bnb::": (
        "Add #include <notebook.h>."
    ),
    r"Unknown option '-[Wfmp]": "Give a flag to the host compiler as in -Xcompiler -Wall.",
    r'calling a __host__ function(?!\("cuda).* from a __(global|device)__'
    r'|"(?!cuda)[^"]*" is undefined in device code': (
        "Device code can use only functions and variables marked __device__. "
        "In a kernel, print with printf and use plain arrays, not std::cout or std::vector."
    ),
    r"calling a __device__ function.* from a __host__": (
        "Host code cannot call a __device__ function. Mark it __host__ __device__, "
        "or call it from a kernel."
    ),
    r"__global__ function call must be configured": (
        "Launch a kernel with a grid and a block: kernel<<<blocks, threads>>>(arguments)."
    ),
    r"(host|device) function call cannot be configured": (
        "Only a function marked __global__ can be launched with <<<...>>>."
    ),
    r"__global__ function must have a void return type": (
        "A kernel returns void. Give it a pointer to write its result through."
    ),
    _UNDECLARED.format("_global_|_device_|_shared_|global|_syncthreads|syncthreads")
    + r"|\b_(global|device|shared)_\b": (
        "CUDA's keywords have two underscores on each side, as in __global__. "
        "Pasting from Markdown or a chat often loses some."
    ),
    _UNDECLARED.format("(?i:threadi[dx]+|blocki[dx]+|blockdim|griddim)"): (
        "The built-in variables are spelled threadIdx, blockIdx, blockDim and gridDim, "
        "and exist only in .cu files."
    ),
    r"\.(c|cc|cpp):\d+:\d+: error: .*(__global__|__device__|before '<' token)": (
        "Kernels and launches belong in a file whose name ends in .cu."
    ),
    r"expression must have a constant value|variable length array|storage size .* constant": (
        "The size of a __shared__ or local array must be a constant. For a size chosen at run "
        "time, declare extern __shared__ float data[] and pass its bytes third in <<<...>>>."
    ),
    r"(?:wgmma|setmaxnreg|tcgen05|tensormap\.replace).* not supported on \.target": (
        "This instruction belongs to one architecture, whose name ends in `a`. Ask for it, as with "
        "-arch=sm_90a for an H100's wgmma, or -arch=sm_100a for a B200's tcgen05."
    ),
    r"Unresolved extern function|requires separate compilation mode": (
        "Device code that uses another file's, or launches a kernel, needs -rdc=true. A plain "
        "build does not add that by itself."
    ),
    r"uses too much shared data": (
        "A block has 48 KB of static shared memory. Use a smaller tile."
    ),
    r'"atomicAdd" matches|no matching function for call to .atomicAdd': (
        "atomicAdd takes a pointer and a value of one type: int, unsigned, unsigned long long, "
        "float or double. Did you leave out the &?"
    ),
    r"unsupported (GNU|clang) version": (
        "This nvcc needs an older host compiler. Name one with $older_host_compiler, "
        "or use $on_cpu, which needs no nvcc."
    ),
    r"[Uu]ndefined (reference to .|symbol: ?)(?!cu[A-Z])": (
        "Something is declared but defined nowhere in this build. $add_definition; "
        "if it is in a library, add -l and the library's name."
    ),
    r"[Mm]ultiple definition of|duplicate symbol": (
        "Two files define the same name. $drop_definition "
        "A function defined in a header needs `inline`."
    ),
    r"No space left on device|Disk quota exceeded": (
        "The disk is full. Free some space; $clear_cache empties the build cache."
    ),
}
_ABSENT_HEADER = re.compile(
    r"""error: (?:(\S+): No such file|'(\S+)' file not found|cannot open source file "(\S+)")"""
)
_ABSENT_LIBRARY = re.compile(r"(?:cannot find|library not found for) -l([\w+-]+)")
_NO_MAIN = re.compile(r"undefined reference to .main'|undefined symbol: main$|\"_main\", ref", re.M)


def lacks_main(log: str) -> bool:
    return bool(_NO_MAIN.search(log))


def hints_for(log: str, project: Project) -> list[str]:
    hints = [worded(hint) for pattern, hint in _HINTS.items() if re.search(pattern, log)]
    for header, names in _HEADERS.items():
        if re.search(_UNDECLARED.format(names), log) and "in device code" not in log:
            needs_std = header in ("<iostream>", "<vector>", "<string>")
            hints.append(
                f"Add #include {header}{', and std:: before the name' if needs_std else ''}."
            )
    return list(dict.fromkeys([*_about_absent_files(log, project), *hints]))


def absent_headers(log: str) -> list[str]:
    return ["".join(groups) for groups in _ABSENT_HEADER.findall(log)]


def absent_libraries(log: str) -> list[str]:
    return _ABSENT_LIBRARY.findall(log)


def _absent_package_hints(log: str) -> list[str]:
    packages = map(package_of, [*absent_headers(log), *absent_libraries(log)])
    hints = list(dict.fromkeys(package.install_hint for package in packages if package))
    if re.search(r"undefined reference to .cu[A-Z]|cannot find -lcuda\b", log):
        hints.append("The driver API needs a GPU: its library, libcuda, comes with the driver.")
    return hints


def _about_absent_files(log: str, project: Project) -> Iterator[str]:
    yield from _absent_package_hints(log)
    for header in absent_headers(log):
        if colab := about_colabs_folder(header):
            yield colab
        elif folder := folder_with(header, project):
            flag = shlex.quote(f"-I{folder}")
            yield f"{header} is in {'this folder' if folder == '.' else folder}. Add {flag}."
        elif header == "mpi.h":
            yield "MPI is not installed, or mpicxx is not on PATH: `apt install libopenmpi-dev`."
        elif header in ("conio.h", "windows.h", "stdafx.h", "pch.h"):
            yield f"{header} exists only on Windows. Remove that line."
        elif header.startswith("helper_"):
            yield f"{header} is part of NVIDIA's cuda-samples. Copy it into {terms().folder}."
        elif header.startswith("../"):
            yield f"{header} was sought from the including file's folder and from the -I ones."
        elif not package_of(header) and header != "nvToolsExt.h":
            cure = worded(terms().add_header, header=header)
            yield (
                f"{header} was sought in {terms().header_folders} and the system's. If it is "
                f"yours, {cure}. If it is a "
                "library's, install that library's headers, and add their folder with -I."
            )
    for library in absent_libraries(log):
        if not package_of(library) and library not in ("cuda", "nvToolsExt"):
            yield f"lib{library} was not found. Install it, or add its folder with -L."
