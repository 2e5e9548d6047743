"""Completes options and their values with Tab."""

import re
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from nvcc_plugin.common.option_table import MAGICS

_MAGIC_LINE = r"\s*%%?(cu|cuda\w*)\s"


def completions(line: str, root: Path) -> list[str]:
    """Whole words that could replace the last word of `line`."""
    match = re.match(_MAGIC_LINE, line)
    magic = "cuda" if match and match[1] == "cu" else match[1] if match else ""
    if magic not in MAGICS:
        return []
    *_, previous, word = re.split(r"\s+", line)
    option = next((each for each in MAGICS[magic] if previous in each.flags), None)
    value = option.value if option else None
    if option and option.choices:
        words = list(option.choices)
    elif value == "GROUP":
        words = [path.name for path in root.glob("[!.]*/")]
    elif previous in ("--main", "--delete") or (
        magic == "cuda_run" and not value and word[:1].isalnum()
    ):
        words = [path.name for path in root.glob("[!.]*.*")]
    elif value or word[:1] not in ("", "-"):
        words = []
    else:
        words = [flag for each in MAGICS[magic] for flag in each.flags]
    return sorted(each for each in words if each.startswith(word))


def _complete(shell: InteractiveShell, event: Any) -> list[str] | None:
    """IPython replaces only what follows the last delimiter, which may be a dash."""
    line = event.text_until_cursor
    typed = re.split(r"\s+", line)[-1]
    kept = len(typed) - len(event.symbol)
    assert shell.magics_manager
    root = Path(shell.magics_manager.registry["CudaMagics"].source_folder)
    return [word[kept:] for word in completions(line, root)] or None


def install(shell: InteractiveShell) -> None:
    hooks = shell.strdispatchers.get("complete_command")
    if not hooks or not any(pattern.pattern == _MAGIC_LINE for pattern in hooks.regexs):
        shell.set_hook("complete_command", _complete, re_key=_MAGIC_LINE)
