"""Awkward names, and the files that the command and the stand-ins replace."""

import os
import stat
from pathlib import Path

import numpy as np
import pytest
from support.fakes import fake_driver, script
from support.programs import main, prints
from support.terminal import command, shell
from support.tools import need

ADDS_ONE = main(
    'nb::input<float>("x")[0] += 1; nb::input<float>("z")[0] += 1;', "#include <notebook.h>"
)


def test_inout_keeps_a_link_and_a_mode(folder, on_cpu):
    Path("p.cu").write_text(ADDS_ONE)
    for name in ("data", "z"):
        np.save(name, np.zeros(1, "f4"))
    Path("x.npy").symlink_to("data.npy")
    Path("z.npy").chmod(0o600)
    assert command("run", "p.cu", "--inout", "x", "z").returncode == 0
    assert Path("x.npy").is_symlink() and np.load("data.npy") == np.load("z.npy") == 1
    assert stat.S_IMODE(Path("z.npy").stat().st_mode) == 0o600


def test_inout_changes_every_file_or_none(folder, on_cpu):
    for name in "xz":
        np.save(name, np.zeros(1, "f4"))
    # The program turns the second file into one that no write succeeds on.
    Path("p.cu").write_text(ADDS_ONE.replace("{ nb", '{ system("ln -sf /dev/full z.npy"); nb'))
    done = command("run", "p.cu", "--inout", "x", "z")
    assert done.returncode == 1 and "z.npy: No space left" in done.stderr
    assert np.load("x.npy") == 0 and not list(folder.glob(".*"))


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("home", "name"),
    [(".", "lab 1, part 2"), ("c$", "a"), (".", "José's lab (1)"), (".", "x$(touch RAN)")],
)
@pytest.mark.parametrize("target", ["gpu", "auto"])
def test_the_stand_in_builds_any_name(folder, monkeypatch, target, home, name):
    need("nvcc")
    Path(home).mkdir(exist_ok=True)
    monkeypatch.chdir(home)
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", target)
    monkeypatch.setenv("NAME", name)
    Path(f"{name}.cu").write_text(prints(6, "__global__ void k() {}"))
    done = shell('nvcc -MD -c "$NAME.cu"; nvcc "$NAME.o" -o "my lab, 1"; "./my lab, 1"')
    assert done.stdout.endswith("6\n") and not Path("RAN").exists()
    assert "stub_" not in Path(f"{name}.d").read_text()


@pytest.mark.parametrize(
    "flags", ["-c -o 'x$(touch RAN).o'", "-E -o 'x`touch RAN`'", "-c -odir '$(touch RAN)'"]
)
def test_an_outputs_name_never_reaches_a_shell(folder, monkeypatch, flags):
    need("nvcc")
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", "gpu")
    Path("a.cu").write_text(prints(1))
    assert "shell" in shell(f"nvcc a.cu {flags}", 2).stderr and not Path("RAN").exists()


def test_the_stand_in_heeds_the_umask(folder, on_cpu):
    Path("a.cu").write_text(prints(1))
    done = shell("umask 077; nvcc a.cu -o a; nvcc -c a.cu; stat -c %a a a.o")
    assert done.stdout.endswith("700\n600\n")


def test_a_colon_in_the_caches_path_does_not_hide_the_stand_ins(tmp_path, monkeypatch, on_cpu):
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(tmp_path / "a:b"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "plain"))
    assert "stand-in" in shell("nvcc --version").stdout


@pytest.mark.parametrize(("capability", "is_real"), [(75, True), (80, False)])
def test_a_real_nvprof_is_used_where_it_supports_the_card(folder, monkeypatch, capability, is_real):
    need("nvcc")
    Path("bin").mkdir()
    script(Path("bin/nvprof"), "echo the real one")
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("LD_LIBRARY_PATH", fake_driver(folder, capabilities=(capability,)))
    Path("a.cu").write_text(prints(1))
    assert ("the real one" in shell("nvcc a.cu -o a; nvprof ./a").stdout) == is_real


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("home", ["Übung 1=a (it's)", "a$b"])
def test_rules_and_libraries_keep_their_own_paths(folder, monkeypatch, home):
    need("nvcc")
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", "gpu")
    monkeypatch.setenv("HOME_OF_G", str(folder / home))
    Path(home).mkdir()
    Path(home, "g.h").write_text("int g();")
    Path(home, "g.cpp").write_text("int g() { return 8; }")
    Path("a.cu").write_text(prints("g()", "#include <g.h>"))
    shell('cd "$HOME_OF_G"; g++ -shared -fPIC g.cpp -o libg.so')
    shell('nvcc -MMD -I"$HOME_OF_G" -c a.cu')
    assert str(folder / home).replace(" ", "\\ ").replace("$", "$$") in Path("a.d").read_text()
    if "$" not in home:  # The loader itself gives that a meaning.
        assert shell('nvcc a.o "$HOME_OF_G/libg.so" -o a; ./a').stdout == "8\n"
