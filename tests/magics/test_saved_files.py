"""Nothing of the user's is lost, and nothing lands outside src/."""

import json
import resource
import signal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nvcc_plugin.errors import UsageError
from nvcc_plugin.notebook.workspace import Workspace, cell_files
from nvcc_plugin.running import folders


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "source",
    [
        "%%cuda -n ../x.cu\nint a;",
        "%%cuda -n a/../../x.cu\nint a;",
        "%%cuda -n {outside}/x.cu\nint a;",
        "%%cuda -n link/x.cu\nint a;",
        "%%cuda -n .cells/x.cu\nint a;",
        "%%cuda -n notes.txt\nint a;",
        "%%cuda_group_save -n x.cu -g ..\nint a;",
        "%cuda_group_delete -g {outside}",
        "%cuda_group_delete -g link",
        "%cuda_group_delete -g .",
        "%cuda_group_delete -g ''",
        "%cuda_files --delete ../../outside/x.cu",
    ],
)
def test_names_that_leave_src_are_refused(notebook, tmp_path, source):
    outside = notebook.variables["outside"] = tmp_path / "outside"
    outside.mkdir()
    (outside / "x.cu").write_text("mine")
    notebook.ok("%%cuda -n kept.cu\nint kept;")
    (notebook.folder / "src/link").symlink_to(outside)
    before = tree(tmp_path)
    assert "refused" in notebook.fails(source).error
    assert tree(tmp_path) == before


NAMES = st.lists(
    st.sampled_from(["..", ".", "/", "/", "a", ".cu", "link", "\\", "~", "\0"])
    | st.text(max_size=2),
    max_size=7,
).map("".join)


@pytest.mark.slow
@settings(max_examples=400)
@given(name=NAMES, group=st.none() | NAMES)
def test_no_name_lands_outside_src(tmp_path_factory, name, group):
    base = tmp_path_factory.mktemp("names", numbered=True)
    workspace = Workspace(base / "notebook", base / "notebook/src")
    workspace.root.mkdir(parents=True)
    (workspace.root / "link").symlink_to(base)
    try:
        saved = workspace.save(f"{name}.cu", b"x", group).path
    except UsageError:
        assert not tree(base)
    else:
        assert saved.resolve().is_relative_to(workspace.root)
        assert all(path.is_relative_to(workspace.root) for path in tree(base))


def test_only_unedited_files_of_ours_are_deleted(notebook):
    group = notebook.folder / "src/g"
    for name in ("ours.cu", "edited.cu"):
        notebook.ok(f"%%cuda_group_save -g g -n {name}\nint a;")
    (group / "edited.cu").write_text("int b;")
    (group / "theirs.cu").write_text("int c;")
    assert "not deleted" in notebook.fails("%cuda_files --delete g/theirs.cu").error
    assert "Kept src/g/edited.cu" in notebook.ok("%cuda_group_delete -g g").stderr
    assert sorted(path.name for path in group.iterdir()) == ["edited.cu", "theirs.cu"]


def test_a_users_file_is_backed_up_before_it_is_overwritten(notebook):
    notebook.ok("%%cuda -n a.cu\nint first;")
    assert not notebook.ok("%%cuda -n a.cu\nint second;").stderr
    (notebook.folder / "src/a.cu").write_text("by hand")
    assert "src/.backup/" in notebook.ok("%%cuda -n a.cu\nint third;").stderr
    assert list(tree(notebook.folder / "src/.backup").values()) == [b"by hand"]


def test_cuda_files_shows_a_tree(notebook):
    notebook.ok("%%cuda -n main.cu\nint main() {}")
    notebook.ok("%%cuda -n inc/a.h\nint a;")
    rows = [line.split() for line in notebook.ok("%cuda_files").stdout.splitlines()]
    assert rows == [["src/"], ["inc/"], ["a.h", "7", "B"], ["main.cu", "14", "B", "main"]]
    assert "main.cu " not in notebook.ok("%cuda_files --delete main.cu").stdout


VERSION_1 = {
    "version": 1,
    "files": {"g/a.cu": "2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881"},
}


def stored(folder, ledger):
    (folder / "src/g").mkdir(parents=True)
    (folder / "src/g/a.cu").write_text("x")
    (folder / "src/.saved.json").write_text(ledger)
    return folder / "src/g/a.cu"


def test_format_version_1_opens(notebook):
    path = stored(notebook.folder, json.dumps(VERSION_1))
    notebook.ok("%cuda_group_delete -g g")
    assert not path.exists()


def test_format_version_1_is_what_is_written(folder):
    Workspace(folder, folder / "src").save("a.cu", b"x", "g")
    assert json.loads(Path("src/.saved.json").read_text()) == VERSION_1


def test_a_newer_format_is_left_alone(notebook):
    stored(notebook.folder, '{"version": 2}')
    assert "Upgrade" in notebook.fails("%%cuda -n b.cu\nint b;").error


@pytest.mark.parametrize("ledger", ["", '{"version": 1, "fil', "[]", '{"version": 1, "files": 3}'])
def test_a_damaged_list_deletes_nothing(notebook, ledger):
    path = stored(notebook.folder, ledger)
    notebook.ok("%cuda_group_delete -g g")
    notebook.ok("%%cuda -n b.cu\nint b;")
    assert path.exists()


def test_a_write_that_fails_leaves_the_old_file_whole(notebook):
    notebook.ok("%%cuda -n a.cu\nint a;")
    before, limits = tree(notebook.folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        cell = notebook.run("%%cuda -n a.cu\n" + "int b;\n" * 1000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert "src/a.cu: File too large" in cell.error
    assert tree(notebook.folder) == before


def test_a_folder_that_cannot_be_written_is_named(notebook, monkeypatch):
    monkeypatch.chdir("/proc")  # Not even root may write here.
    assert "writable" in notebook.fails("%%cuda\nint main() {}").error


def test_pruning_removes_only_our_own_oldest(folder):
    workspace = Workspace(folder, folder / "src")
    theirs = [workspace.own_folder(name) / "theirs" for name in (".cells", ".runs")]
    for path in theirs:
        path.write_text("")
    with folders.run_folder(workspace.own_folder(".runs")) as running:
        for index in range(cell_files.CELLS_KEPT + 5):
            cell_files.write_cell(workspace, b"%d" % index, 2)
            with folders.run_folder(workspace.own_folder(".runs")) as run:
                (run / "log").write_text("")
        assert running.exists()
    assert len(list(folder.glob("src/.cells/cell-*"))) == cell_files.CELLS_KEPT
    assert len(list(folder.glob("src/.runs/2*"))) == folders.RUNS_KEPT
    assert all(path.exists() for path in theirs)
