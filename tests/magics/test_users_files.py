"""Nothing of the user's is lost, widened or unlinked by what a cell writes."""

import errno
import fcntl
import os
import stat
import subprocess
from pathlib import Path

import pytest
from support.programs import prints
from support.shell import Notebook

pytestmark = pytest.mark.usefixtures("on_cpu")


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


def build(notebook, number):
    notebook.ok(f"%%cuda -n main.cu\n{prints(number)}")
    cell = notebook.ok("%cuda_run")
    assert subprocess.check_output(["./result.out"], text=True) == f"{number}\n"
    return cell


def test_data_called_result_out_is_moved_aside_with_a_notice(notebook):
    Path("result.out").write_text("a week of results")
    notice = build(notebook, 1).stderr
    (backup,) = Path("src/.backup").iterdir()
    assert backup.read_text() == "a week of results" and str(backup) in notice
    assert not build(notebook, 2).stderr and len(list(Path("src/.backup").iterdir())) == 1


def test_a_link_called_result_out_leaves_its_data_alone(notebook):
    Path("data").write_text("mine")
    Path("result.out").symlink_to("data")
    assert "a link to data" in build(notebook, 1).stderr
    (backup,) = Path("src/.backup").iterdir()
    assert backup.is_symlink() and backup.read_text() == Path("data").read_text() == "mine"


def test_a_link_to_an_earlier_program_leaves_that_program_alone(notebook):
    build(notebook, 1)
    Path("result.out").rename("baseline")
    Path("result.out").symlink_to("baseline")
    assert "a link to baseline" in build(notebook, 2).stderr
    assert subprocess.check_output(["./baseline"]) == b"1\n"


def test_our_own_program_is_known_after_source_dir_changes(notebook):
    build(notebook, 1)
    for number, setting in enumerate(["NVCCPlugin.wd = 'a'", "CudaMagics.source_dir = 'b'"] * 2, 2):
        notebook.ok(f"%config {setting}")
        assert not build(notebook, number).stderr
        assert f", {number})" in Path(setting[-2], "main.cu").read_text()


def test_a_folder_called_result_out_does_not_stop_the_run(notebook):
    Path("result.out").mkdir()
    cell = notebook.ok(f"%%cuda_run\n{prints(1)}")
    assert cell.stdout.endswith("\n1\n") and "is a folder" in cell.stderr


def test_saving_keeps_a_files_mode_and_link_and_its_backup_is_as_private(notebook):
    Path("src").mkdir()
    Path("src/real.h").write_text("secret")
    Path("src/real.h").chmod(0o600)
    Path("src/a.h").symlink_to("real.h")
    notebook.ok("%%cuda -n a.h\nint a;")
    (backup,) = Path("src/.backup").iterdir()
    assert Path("src/a.h").is_symlink() and Path("src/real.h").read_text() == "int a;\n"
    assert mode("src/real.h") == mode(backup) == 0o600 and backup.read_text() == "secret"


def test_a_link_in_the_place_of_our_own_file_is_not_followed(notebook):
    Path("src").mkdir()
    Path("thesis").write_text("mine")
    for name in (".saved.json", ".saved.lock", ".result.sha256"):
        Path("src", name).symlink_to("../thesis")
    build(notebook, 1)
    assert Path("thesis").read_text() == "mine"


def test_a_mounted_drive_with_no_locks_and_no_modes(notebook, monkeypatch):
    def refusing(code):
        def refuse(*_arguments, **_options):
            raise OSError(code, os.strerror(code))

        return refuse

    build(notebook, 1)
    Path("src/main.cu").write_text("edited")
    monkeypatch.setattr(fcntl, "flock", refusing(errno.ENOSYS))
    for name in ("chmod", "fchmod", "fchown"):
        monkeypatch.setattr(os, name, refusing(errno.EPERM))
    build(notebook, 2)
    assert [each.read_text() for each in Path("src/.backup").iterdir()] == ["edited"]


@pytest.mark.parametrize(
    "setting",
    [
        "%config CudaMagics.source_dir = 'week 1/code'",
        "%config NVCCPlugin.wd = 'week 1/code'",
        "import nvcc_plugin; nvcc_plugin.set_defaults(source_dir='week 1/code')",
    ],
)
def test_source_dir_takes_the_place_of_src(notebook, setting):
    notebook.ok(setting)
    notebook.ok("%%cuda -n n.h\n#define N 4")
    source = prints("N", '#include "n.h"')
    assert notebook.ok(f"%%cuda\n{source}").stdout == "4\n"
    assert "line 2: error" in notebook.fails("%%cuda\nint a = nope;").error
    notebook.ok(f"%%cuda -n main.cu\n{source}")
    assert notebook.ok("%cuda_run").stdout == "Building week 1/code/main.cu\n4\n"
    assert notebook.ok("%cuda_files --delete n.h").stdout.startswith("Deleted week 1/code/n.h")
    assert not Path("src").exists()


def test_wd_may_be_set_before_loading_and_lie_anywhere(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("ELSEWHERE", str(tmp_path))
    with Notebook(folder, before="%config NVCCPlugin.wd = '$ELSEWHERE/work'") as notebook:
        notebook.ok("%reload_ext nvcc_plugin")
        build(notebook, 5)
    assert (tmp_path / "work/main.cu").exists() and not Path("src").exists()
