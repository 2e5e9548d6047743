"""Speeds up nvcc's last step, in which GCC compiles the host's code around the GPU's.

The GPU's code is only data to GCC, and kernels' bodies are under `#if 0`. So the host's assembly is
compiled with a gap for that data, and is reused for as long as edits stay inside kernels.
"""

import re
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import read_depfile
from nvcc_plugin.files import digest_of
from nvcc_plugin.targets.gpu import trust
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.host_prefix import without_prefix

_SHORT_CUT = "reusing the host's assembly"
_MAIN, _STUB, _WRAPPER = ".cudafe1.cpp", ".cudafe1.stub.c", ".fatbin.c"
_ASSEMBLY = "host.s"
_GAP = b".quad nvcc_plugin_gap"
_DEAD_CODE = re.compile(rb'\n#if 0\n(?:(?!#if|#el|#endif)[^\n]*\n)*+#endif(?=\s+# \d+ ")')
_DATA = re.compile(rb'((?:"\.quad [0-9a-fx,]+\\n"\n)++)')
_DATA_SIZE = re.compile(rb"(?<=fatbinData\[)\d+")


_latest_wrappers: dict[str, bytes] = {}
"""For each toolchain, what surrounded the GPU's code last time. It is nearly always the same."""


class _HostStep(NamedTuple):
    compiler: Compiler
    options: process.Command
    """The step less its files."""
    header: Path
    stem: Path
    """Of the step's own files."""
    text: bytes
    stub: bytes

    @property
    def folder(self) -> Path:
        return self.stem.parent / "host"

    def sources(self, text: bytes, wrapper: bytes) -> dict[str, bytes]:
        """The file that is compiled, and then those that it includes."""
        parts = {_MAIN: text, _STUB: self.stub, _WRAPPER: wrapper}
        return {self.stem.name + ending: content for ending, content in parts.items()}

    def compile(self, sources: dict[str, bytes], *more: str | Path) -> process.Completed:
        for name, text in sources.items():
            (self.folder / name).write_bytes(text)
        return self.run("-include", self.header, self.folder / next(iter(sources)), *more)

    def run(self, *more: str | Path) -> process.Completed:
        return process.capture(self.options._replace(arguments=[*self.options.arguments, *more]))


def compile_host(compiler: Compiler, step: process.Command) -> process.Completed:
    """Gives what running `step` would. Any message comes from a run with no short cut."""
    host = _host_step(compiler, step)
    if host and _from_assembly(host, Path(step.arguments[-1])):
        return process.Completed(0, "", "")
    return process.capture(step)


def anticipate_host(compiler: Compiler, step: process.Command) -> None:
    """Fills the cache for `compile_host`, while the GPU's code is still being made."""
    wrapper = _latest_wrappers.get(compiler.identity)
    if wrapper and not compiler.force and (host := _host_step(compiler, step)):
        _assembly(host, wrapper)


def _host_step(compiler: Compiler, step: process.Command) -> _HostStep | None:
    *options, source, output_flag, _output = map(str, step.arguments)
    describes_headers = (w.startswith(("-g", "-Wall", "-Wextra")) for w in options if w != "-g1")
    if compiler.host.is_clang or output_flag != "-o" or any(describes_headers):
        return None
    if trust.is_sound(_SHORT_CUT, compiler) is False:
        return None
    stem, command = Path(source.removesuffix(_MAIN)), step._replace(arguments=options)
    text = Path(source).read_bytes().partition(b"\n")[2]  # The first line names the user's file.
    if not (split := without_prefix(compiler, command, text)):
        return None
    # The stub's line markers name the scratch folder, which is new each time.
    stub = Path(f"{stem}{_STUB}").read_bytes().replace(b'"%s/' % bytes(stem.parent), b'"')
    host = _HostStep(compiler, command, split[0], stem, split[1], stub)
    host.folder.mkdir(exist_ok=True)
    return host


def _from_assembly(host: _HostStep, output: Path) -> bool:
    """False if it has not made the object."""
    before, *found = _DATA.split(Path(f"{host.stem}{_WRAPPER}").read_bytes())
    if len(found) != 2:
        return False
    data, after = found
    hollow = before + b'"%s\\n"\n' % _GAP + _DATA_SIZE.sub(b"", after)
    _latest_wrappers[host.compiler.identity] = hollow
    is_sound = trust.is_sound(_SHORT_CUT, host.compiler)
    assembly = _assembly(host, hollow, force=host.compiler.force or not is_sound)
    if assembly.count(_GAP) != 1:
        return False
    filled = host.folder / _ASSEMBLY
    filled.write_bytes(assembly.replace(_GAP, data.replace(b'\\n"', b"").replace(b'"', b"")))
    if not _is_quiet(host.run("-x", "assembler", filled, "-o", output)):
        return False
    if is_sound is None:
        ours = output.read_bytes()
        # On one line, as the gap is, so that the debug information counts the same lines.
        whole = host.sources(host.text, before + data.replace(b"\n", b"") + b"\n" + after)
        is_sound = _is_quiet(host.compile(whole, "-o", output)) and output.read_bytes() == ours
        trust.record(_SHORT_CUT, host.compiler, is_sound=is_sound)
    return is_sound


def _assembly(host: _HostStep, wrapper: bytes, *, force: bool = False) -> bytes:
    """Empty if the compiler had anything to say."""
    sources = host.sources(_DEAD_CODE.sub(b"", host.text), wrapper)

    def make(folder: Path) -> cache.Made:
        depfile = host.folder / "assembly.dep"
        done = host.compile(sources, "-S", "-o", folder / _ASSEMBLY, "-MD", "-MF", depfile)
        is_made = not done.returncode and depfile.exists() and (folder / _ASSEMBLY).exists()
        if not is_made or done.output:
            (folder / _ASSEMBLY).write_bytes(b"")
        if not is_made:
            return cache.Made(reusable=False)
        read = (str((host.options.folder or Path()) / name) for name in read_depfile(depfile))
        return cache.Made(
            inputs=cache.Inputs([n for n in read if not n.startswith(str(host.folder))])
        )

    texts = {name: digest_of(text) for name, text in sources.items()}
    key = ["host assembly", host.options.arguments, host.options.folder, host.header, texts]
    return (cache.fetch(key, make, force=force).folder / _ASSEMBLY).read_bytes()


def _is_quiet(done: process.Completed) -> bool:
    return not done.returncode and not done.output
