"""The answer of `%cuda_files`."""

from pathlib import Path

from nvcc_plugin.display.quantities import file_size
from nvcc_plugin.files import read_text
from nvcc_plugin.notebook.workspace import Workspace
from nvcc_plugin.source.survey import survey


def file_tree(workspace: Workspace) -> str:
    files = workspace.all_files()
    if not files:
        return "No files are saved. Save a cell with %%cuda --name FILE."
    rows = {Path(): (f"{workspace.shown(workspace.root)}/", "")}
    for path, is_ours in files.items():
        name = path.relative_to(workspace.root)
        for folder in reversed(name.parents[:-1]):
            rows.setdefault(folder, ("  " * len(folder.parts) + f"{folder.name}/", ""))
        labels = {"main": survey(read_text(path)).defines_main, "edited outside": not is_ours}
        listed = ", ".join(label for label, applies in labels.items() if applies)
        details = f"{file_size(path.stat().st_size):>9}  {listed}"
        rows[name] = ("  " * len(name.parts) + name.name, details)
    width = max(len(name) for name, _ in rows.values())
    return "\n".join(f"{name:<{width}} {details}".rstrip() for name, details in rows.values())
