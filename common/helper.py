"""The one argparse parser for the magics' lines and the command line."""

import argparse
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from functools import cache, partial
from typing import Any, NoReturn

from .mistakes import unknown_word
from .option_table import (
    COMMANDS,
    OPTIONS,
    REQUIRED,
    TAKE_FILES,
    WITH_MODULE,
    Option,
    OptionError,
    Options,
)
from .sorter import VALUE_PREFIX, Sorter
from .values import boolean
from .words import Word, split_words

__all__ = ["OptionError", "Options", "from_values", "options_help", "parse", "parse_words"]

_INPUTS = (OPTIONS["stdin"], OPTIONS["stdin_file"])


def parse(command: str, line: str, defaults: Options | None = None) -> Options:
    try:
        words = split_words(line)
    except ValueError as error:
        raise OptionError(str(error)) from None
    return parse_words(command, words, defaults or Options())


def parse_words(command: str, words: Sequence[Word], defaults: Options) -> Options:
    """An option replaces its default, while bare nvcc flags add to the compiler's arguments."""
    sorter = Sorter(command, words)
    namespace, unknown = _parser(command).parse_known_intermixed_args(sorter.for_argparse)
    given = {name: _frozen(value) for name, value in vars(namespace).items()}
    if unknown:
        raise OptionError(unknown_word(command, unknown[0], sorter.option_before(unknown[0])))
    # A default must not make a saved cell run, nor clash with --watch.
    if ("name" in given and not given.get("compile")) or "watch" in given:
        defaults = replace(defaults, timeit=False, profile=False, sanitize=False, leak_check=False)
    if given.keys() & {"stdin", "stdin_file", "interactive"}:
        defaults = replace(defaults, stdin=None, stdin_file=None)
    if "module" in given:
        _refuse_beside_module(given)
        defaults = replace(defaults, launcher=(), result=None)
    options = _completed(replace(defaults, **given))
    for option in REQUIRED.get(command, ()):
        if option.attribute not in given and not options.help:
            raise OptionError(f"%{command} needs {option.flags[0]} {option.value}.")
    _refuse_misfits(options)
    return replace(options, compiler_args=(*options.compiler_args, *sorter.compiler_flags))


def from_values(values: Mapping[str, Any], otherwise: Mapping[str, Any] | None = None) -> Options:
    """Options from Python: text means what it would on a line, and a list holds whole words.

    Where a value is None, `otherwise` may have one.
    """
    given: dict[str, Any] = {}
    chosen = {name: value for name, value in values.items() if value is not None}
    for name, value in {**(otherwise or {}), **chosen}.items():
        option = OPTIONS[name]
        try:
            if not option.value:
                given[name] = boolean(value) if isinstance(value, str) else bool(value)
            elif option.repeats and not isinstance(value, str):
                given[name] = tuple(map(_word, value))
            else:
                given[name] = _frozen(_converted(option, _word(value)))
        except (TypeError, ValueError) as error:
            raise OptionError(f"{name}: {error}.") from None
    if all(option.attribute in given for option in _INPUTS):
        raise OptionError("Give either stdin or stdin_file, not both.")
    return _completed(Options(**given))


def _completed(options: Options) -> Options:
    """What holds for options from any front end."""
    options = replace(options, sanitize=options.sanitize or options.leak_check)
    if options.block and not options.watch:
        raise OptionError("--block chooses the block for --watch. Add that too.")
    is_measured = options.timeit or options.profile or options.trace or options.sanitize
    if options.watch and (is_measured or options.show):
        raise OptionError(
            "--watch changes the program, so it cannot go with -t, -p, --trace, --sanitize or "
            "--show. Run them one after the other."
        )
    return options


def options_help(command: str) -> str:
    rows = [
        (f"{', '.join(option.flags)} {option.value or ''}", option.help)
        for option in (*COMMANDS[command], OPTIONS["help"])
    ]
    width = max(len(spelling) for spelling, _ in rows) + 2
    return "options:\n" + "".join(f"  {spelling:<{width}}{text}\n" for spelling, text in rows)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message[0].upper()}{message[1:]}.")


@cache
def _parser(command: str) -> argparse.ArgumentParser:
    """It stores only what was given, since the defaults change from cell to cell."""
    parser = _Parser(add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    inputs = parser.add_mutually_exclusive_group() if _INPUTS[0] in COMMANDS[command] else parser
    for option in (*COMMANDS[command], OPTIONS["help"]):
        add = (inputs if option in _INPUTS else parser).add_argument
        if option.value:
            action = "extend" if option.repeats else "store"
            add(*option.flags, dest=option.attribute, action=action, type=partial(_value, option))
        else:
            add(*option.flags, dest=option.attribute, action="store_true")
    if command in TAKE_FILES:
        parser.add_argument("files", nargs="*")
    return parser


def _value(option: Option, prefixed: str) -> Any:
    try:
        return _converted(option, prefixed.removeprefix(VALUE_PREFIX))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _converted(option: Option, text: str) -> Any:
    if option.choices and text not in option.choices:
        raise ValueError(f"invalid choice: {text!r} (choose from {', '.join(option.choices)})")
    try:
        return option.convert(text)
    except ValueError as error:
        raise ValueError(f"{text!r} will not do: {error}") from None


def _word(value: Any) -> str:
    value = value.value if isinstance(value, Enum) else value
    word = os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else str(value)
    if "\0" in word:
        raise ValueError("a word cannot hold a NUL character")
    return word


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _refuse_misfits(options: Options) -> None:
    if options.kernels and not (options.profile or options.trace or options.show):
        raise OptionError("--kernel limits -p, --show and --trace. Add one of them.")
    if options.trace and options.show:
        raise OptionError("--show runs nothing, so there would be nothing for --trace to draw.")
    if options.interactive and (options.stdin is not None or options.stdin_file is not None):
        raise OptionError(
            "--interactive asks for the input, so leave out --stdin and --stdin-file."
        )
    if options.interactive and options.launcher:
        raise OptionError("--interactive cannot follow a program through a launcher. Use --stdin.")
    if twice := set(options.inout) & {*options.inputs, *options.outputs}:
        raise OptionError(f"--inout names {min(twice)}, so leave it out of --in and --out.")


def _refuse_beside_module(given: Mapping[str, object]) -> None:
    for name in given:
        if OPTIONS[name] not in WITH_MODULE:
            raise OptionError(
                f"{OPTIONS[name].long} is for a cell that runs, and --module runs nothing. "
                "Call the kernels from Python, where each launch has .time(), .profile(), "
                ".trace() and .sanitize()."
            )
