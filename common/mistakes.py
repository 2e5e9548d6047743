"""Says what was probably meant by a word that is no option."""

import re

from .option_table import COMMANDS, MAGICS, OPTIONS


def unknown_word(command: str, word: str, last: str) -> str:
    """`last` is the option that came before it."""
    kind = "option" if word.startswith("-") else "argument"
    return f"Unknown {kind} {word!r}. {_advice(command, word, last)}"


def _advice(command: str, word: str, last: str) -> str:
    import difflib  # Only a mistake should wait for this import.

    flag = word.partition("=")[0]
    flags = [each for option in (*COMMANDS[command], OPTIONS["help"]) for each in option.flags]
    builds = OPTIONS["compiler_args"] in COMMANDS[command]
    if flag == "--group" and builds and command in MAGICS:
        return "Groups belong to %%cuda_group_save and %cuda_group_run."
    if flag == "--result" and command == "run":
        return "For the result, use --json."
    if flag == "-i" and builds:
        return "For arrays, write --in and --out."
    if word.startswith("-arc") and builds:
        return "Did you mean -arch=sm_XY?"
    if close := difflib.get_close_matches(flag, flags, 1, 0.7):
        return f"Did you mean {close[0]}?"
    if re.match(r"-[Wfm][a-zP]|-pthread|-pedantic", word) and builds:
        return f"To give it to the host compiler, write -Xcompiler {word}."
    if last in ("--args", "--launcher", "--stdin"):
        return f'Put all that follows {last} in quotes, as in {last} "a b".'
    if word.startswith("-") and builds:
        return f'--help lists the options. To give it to nvcc, write -c "{word}".'
    if OPTIONS["name"] in COMMANDS[command] and "." in word:
        return f"To save the cell, write --name {word}."
    return "--help lists the options."
