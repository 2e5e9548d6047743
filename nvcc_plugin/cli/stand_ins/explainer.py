"""Explains the events of a program that ran from a shell: the other side of explainer.cpp."""

import sys
from collections.abc import Sequence
from pathlib import Path

from nvcc_plugin import display
from nvcc_plugin.cli.stand_ins.attached import tell, verdict_on
from nvcc_plugin.cli.stand_ins.build_info import read_build_info
from nvcc_plugin.cli.terminal import Terminal
from nvcc_plugin.program.events import Ended, of_kind, parse_events
from nvcc_plugin.program.runner import Run


def main(_tool: str, words: Sequence[str], terminal: Terminal) -> int:
    binary = Path(words[0])
    events = parse_events({"program": sys.stdin.buffer.read()})
    returncode = next((each["code"] for each in of_kind(events, Ended)), 0)
    verdict = verdict_on(Run(returncode, events, is_attached=True), binary, read_build_info(binary))
    if verdict.findings:
        terminal.warn(f"\n{display.findings_text(verdict.findings, sanitized=False)}")
    tell(verdict, terminal)
    return 0
