"""Gives a file to source that came as text."""

from pathlib import Path

from nvcc_plugin import cache
from nvcc_plugin.files import write_atomically
from nvcc_plugin.results.place import CELLS_FOLDER, cell_name


def file_with(data: bytes, name: str | None = None) -> Path:
    """It is in the cache for as long as its build is."""
    path = Path(CELLS_FOLDER, name or cell_name(data))

    def make(folder: Path) -> cache.Made:
        write_atomically(folder / path, data)
        return cache.Made()

    return cache.fetch(["source", path, cell_name(data)], make).folder / path
