"""Takes nvcc's bare flags out of a line, and leaves words that argparse can parse.

That means knowing which words are our options' values, as `-O3` is in `--args -O3`.
"""

import re
import shlex
from collections import deque
from collections.abc import Iterable

from .mistakes import unknown_word
from .nvcc_flags import needs_next_word, split_flag
from .option_table import (
    COMMANDS,
    OLDER_TOOLS_OPTIONS,
    OPTIONS,
    PROFILERS,
    Option,
    OptionError,
)
from .values import BOOLEANS
from .words import Word

COMPILE = OPTIONS["compile"]

_LISTED_WORDS = {"--delete": r"[^-].*", "--kernel": r"[\w,:]+(<.*>)?"}


VALUE_PREFIX = " "
"""Goes before each value, since argparse would take one that begins with a dash for an option."""


class Sorter:
    def __init__(self, command: str, words: Iterable[Word]) -> None:
        self.for_argparse: list[str] = []
        self.compiler_flags: list[str] = []
        self._command = command
        self._builds = OPTIONS["compiler_args"] in COMMANDS[command]
        options = (*COMMANDS[command], OPTIONS["help"])
        self._options = {flag: option for option in options for flag in option.flags}
        self._words = deque(words)
        while self._words:
            self._sort(self._words.popleft().text)

    def option_before(self, word: str) -> str:
        earlier = self.for_argparse[: self.for_argparse.index(word)]
        return next((each for each in reversed(earlier) if each in self._options), "")

    def _sort(self, word: str) -> None:
        flag, equals, attached = word.partition("=")
        if self._is_compiler_flag(word):
            self.compiler_flags.append(word)
            if needs_next_word(word):
                self.compiler_flags.append(self._take(word).text)
        elif option := self._options.get(flag) or self._abbreviated(flag):
            self._add(option, flag, attached if equals else None)
        elif (option := self._options.get(word[:2])) and self._is_attached(option, word[2:]):
            self._add(option, word[:2], word[2:])
        elif word[:1] == "-" and word[1:] and all(f"-{c}" in self._options for c in word[1:]):
            self._words.extendleft(Word(f"-{c}", f"-{c}") for c in reversed(word[1:]))
        elif word.endswith((".o", ".a", ".so")) and self._builds:
            self.compiler_flags.append(word)
        elif word.startswith("-"):  # argparse would read -arcsm_70 as -a with a value.
            self.for_argparse.append(word)
            raise OptionError(unknown_word(self._command, word, self.option_before(word)))
        else:
            self.for_argparse.append(word)

    def _is_compiler_flag(self, word: str) -> bool:
        flag = split_flag(word)
        if not flag or not self._builds:
            return False
        if flag[0] == "-l" and not word.startswith("--"):
            return (flag[1] or self._next_text()) not in (*PROFILERS, "nvprof")
        return word.partition("=")[0] not in self._options

    @staticmethod
    def _is_attached(option: Option, rest: str) -> bool:
        """-arcsm_70 is a mistyped flag of nvcc's, and not -a with a value."""
        takes_flags = option.attribute in ("profiler_args", "compiler_args")
        if takes_flags and rest[:1].isalpha() and rest.lower() not in BOOLEANS:
            return False
        return option.value is not None

    def _abbreviated(self, flag: str) -> Option | None:
        matches = [each for name, each in self._options.items() if name.startswith(flag)]
        if not flag.startswith("--") or len(flag) < 4 or not matches:
            return None
        # An abbreviation that worked in the older tools keeps its meaning.
        return matches[0] if len(matches) == 1 or matches[0] in OLDER_TOOLS_OPTIONS else None

    def _add(self, option: Option, flag: str, attached: str | None) -> None:
        if self._means_compile(option, flag, attached):
            if attached is None and self._next_text().lower() in BOOLEANS:
                attached = self._take(flag).text
            option, attached = COMPILE, "true" if attached is None else attached
        if not option.value and attached is not None:
            raise OptionError(f"{option.long} takes no value, but has {attached!r}.")
        if not option.value:
            self.for_argparse.append(option.long)
            return
        for value in self._values(option, flag) if attached is None else [attached]:
            self.for_argparse += [option.long, VALUE_PREFIX + value]

    def _means_compile(self, option: Option, flag: str, attached: str | None) -> bool:
        if flag != "-c" or COMPILE not in COMMANDS[self._command]:
            return option is COMPILE
        if attached is not None:
            return attached.lower() in BOOLEANS
        if not self._words or self._next_text().lower() in BOOLEANS:
            return True
        return self._words[0].typed in self._options and self._words[0].typed not in ("-l", "-v")

    def _values(self, option: Option, flag: str) -> list[str]:
        first = self._take(flag)
        values = [first.text]
        if option.long == "--profiler-args" and not first.quoted:
            values = [shlex.join([first.text, *(word.text for word in self._words)])]
            self._words.clear()
        elif option.long == "--compiler-args" and not first.quoted:
            if needs_next_word(first.text):
                values.append(self._take(first.text).text)
            values = [shlex.join(values)]
        elif option.long == "--launcher" and not first.quoted and self._next_text() == "-n":
            raise OptionError(f'Put the launcher in quotes: --launcher "{first.text} -n …".')
        elif option.value and option.value.endswith("..."):
            pattern = _LISTED_WORDS.get(option.long, r"[\w,]+")
            while re.fullmatch(pattern, self._next_text()):
                values.append(self._take(flag).text)
        return values

    def _next_text(self) -> str:
        return self._words[0].text if self._words else ""

    def _take(self, flag: str) -> Word:
        if not self._words:
            raise OptionError(f"{flag} needs a value.")
        return self._words.popleft()
