"""A real kernel with one of the two tools loaded."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import run_kernel

OURS, PEER = "nvcc_plugin", "nvcc4jupyter"
TYPING_SECONDS = 3.0


@dataclass
class Session:
    client: BlockingKernelClient
    folder: Path
    stdout: str = ""

    def run(self, cell: str, expect: str = "") -> float:
        """Seconds from sending the cell to its end. The peer reports no failure, hence `expect`."""
        pieces: list[str] = []

        def keep(message: dict[str, Any]) -> None:
            if message["content"].get("name") == "stdout":
                pieces.append(message["content"]["text"])

        started = time.perf_counter()
        reply = self.client.execute_interactive(cell, output_hook=keep)["content"]
        seconds = time.perf_counter() - started
        self.stdout = "".join(pieces)
        if reply["status"] != "ok" or expect not in self.stdout:
            raise RuntimeError(f"A cell went wrong: {reply.get('evalue')}\n{self.stdout}")
        return seconds

    def edit(self, cell: str, expect: str = "", *, pause: float = TYPING_SECONDS) -> float:
        """The same, and then a pause for typing, in which nothing else is timed."""
        seconds = self.run(cell, expect)
        time.sleep(pause)
        return seconds

    def number(self, expression: str) -> float:
        self.run(f"print({expression})")
        return float(self.stdout)


@contextmanager
def session(extension: str, folder: Path | None = None) -> Iterator[Session]:
    with tempfile.TemporaryDirectory() as empty, run_kernel(cwd=str(folder or empty)) as client:
        assert isinstance(client, BlockingKernelClient)
        started = Session(client, folder or Path(empty))
        started.run(f"%load_ext {extension}")
        yield started
