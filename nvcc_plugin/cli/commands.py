"""The `nvcc-plugin` command."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from nvcc_plugin import display, process, status
from nvcc_plugin.cache import eviction
from nvcc_plugin.cli.defaults import default_options
from nvcc_plugin.cli.run import run
from nvcc_plugin.cli.stand_ins.folder import path_with_stand_ins
from nvcc_plugin.cli.terminal import Terminal, exit_status
from nvcc_plugin.common.helper import OptionError, Options, options_help, parse_words
from nvcc_plugin.common.words import Word
from nvcc_plugin.errors import UsageError
from nvcc_plugin.inspection.report_files import read_reports
from nvcc_plugin.options import BuildOptions
from nvcc_plugin.running.task import task
from nvcc_plugin.vocabulary import Vocabulary

_USAGES = {
    "run": ("FILE... [options] [-- ARGUMENT...]", "Build these files, and run the program."),
    "exec": ("COMMAND...", "Run a command with stand-ins for nvcc and its tools first on PATH."),
    "info": ("", "Show the GPUs and tools here, and how to get what is missing."),
    "report": ("FILE...", "Show a report of Nsight Compute or Nsight Systems."),
    "cache": ("[--clear]", "Show the build cache's place and size."),
}
_HELP = ("-h", "--help")


def main(arguments: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else list(arguments)
    return exit_status(lambda: _dispatch(words))


def _dispatch(words: list[str]) -> int:
    if not words:
        raise UsageError(_overview())
    command, *rest = words
    if command in (*_HELP, "--version"):
        print(_overview() if command in _HELP else f"nvcc-plugin {version('nvcc-plugin')}")
        return 0
    if command not in _USAGES:
        raise UsageError(f"There is no command {command!r}.\n{_overview()}")
    if command == "exec":
        return _exec(rest)
    options = _parse(command, rest)
    if options.help:
        print(f"{_usage(command)}\n\n{options_help(command)}", end="")
        return 0
    if command == "run":
        return run(options)
    terminal = Terminal()
    with task(terminal, Vocabulary()):
        terminal.say(_ANSWERS[command](options))
    return 0


def _overview() -> str:
    rows = "".join(f"  {name:<8}{text}\n" for name, (_, text) in _USAGES.items())
    return f"usage: nvcc-plugin COMMAND ...\n\n{rows}\nEach command has its own --help."


def _usage(command: str) -> str:
    synopsis, text = _USAGES[command]
    return f"usage: nvcc-plugin {command} {synopsis}".rstrip() + f"\n\n{text}"


def _parse(command: str, words: list[str]) -> Options:
    own = words[: words.index("--")] if command == "run" and "--" in words else words
    typed = [Word(word, shlex.quote(word)) for word in own]
    try:
        options = parse_words(command, typed, default_options())
    except OptionError as error:
        raise UsageError(str(error)) from None
    return replace(options, args=(*options.args, *words[len(own) + 1 :]))


def _exec(words: list[str]) -> int:
    if words[:1] and words[0] in _HELP:
        print(_usage("exec"))
        return 0
    command = words[1:] if words[:1] == ["--"] else words
    if not command:
        raise UsageError(_usage("exec"))
    os.environ["PATH"] = path_with_stand_ins()
    return process.become(command)


def _info(options: Options) -> str:
    return status.machine_summary(options.part(BuildOptions))


def _report(options: Options) -> str:
    if not options.files:
        raise UsageError(_usage("report"))
    profiles = read_reports(options.files, Path.cwd())
    return "\n\n".join(display.profile_report(profile).text for profile in profiles)


def _cache(options: Options) -> str:
    if options.clear:
        eviction.clear()
    return status.cache_summary()


_ANSWERS: dict[str, Callable[[Options], str]] = {"info": _info, "report": _report, "cache": _cache}
