"""Lets nvcc's front ends read a cell's headers while the user is still typing its next version.

docs/edit-loop.md explains how. Without this package, only speed is lost.
"""

from nvcc_plugin.targets.gpu.head_start.schedule import cell_began, cell_ended, note, taken_for

__all__ = ["cell_began", "cell_ended", "note", "taken_for"]
