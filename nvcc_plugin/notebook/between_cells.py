"""Tells the waiting compilers and the cache when cells begin and end."""

from IPython.core.interactiveshell import InteractiveShell


def install(shell: InteractiveShell) -> None:
    """Call it from a running cell. Only a kernel's user goes back and edits a cell."""
    if hasattr(shell, "kernel") and _ended not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("pre_run_cell", _began)
        shell.events.register("post_run_cell", _ended)
        _began()


def _began(_info: object = None) -> None:
    from nvcc_plugin.targets.gpu import head_start

    head_start.cell_began()


def _ended(_result: object = None) -> None:
    from nvcc_plugin.cache import eviction
    from nvcc_plugin.targets.gpu import head_start

    eviction.drop_old_drafts()
    head_start.cell_ended()
