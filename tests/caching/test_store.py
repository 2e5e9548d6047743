import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support.kernel import Kernel
from support.programs import VECTOR_ADD, VECTOR_ADD_OUTPUT

from nvcc_plugin import cache
from nvcc_plugin.cache import eviction, inputs
from nvcc_plugin.cache.location import cache_root


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(tmp_path / "cache"))


def writing(data, read=()):
    def make(folder):
        (folder / "out").write_bytes(data)
        return cache.Made("", cache.Inputs([str(path) for path in read]))

    return make


def content(entry):
    return (entry.folder / "out").read_bytes()


@pytest.mark.parametrize("name", ["out", "manifest.json"])
@pytest.mark.parametrize("damage", [lambda data: data[:2], lambda data: data[:-1] + b"!"])
def test_a_damaged_entry_is_a_miss(own_cache, name, damage):
    path = cache.fetch(["k"], writing(b"old")).folder / name
    assert content(cache.fetch(["k"], writing(b"new"))) == b"old"
    damaged = damage(path.read_bytes())
    path.unlink()
    path.write_bytes(damaged)
    assert content(cache.fetch(["k"], writing(b"new"))) == b"new"


def test_an_old_file_changed_at_the_same_size_and_time_is_noticed(own_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "_COARSEST_CLOCK_NS", 0)  # So it is known by its signature alone.
    header = tmp_path / "header"
    header.write_text("1")
    before = header.stat()
    cache.fetch(["k"], writing(b"old", [header]))
    while header.stat().st_ctime_ns == before.st_ctime_ns:
        header.write_text("2")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert content(cache.fetch(["k"], writing(b"new"))) == b"new"


def test_a_file_changed_during_the_build_is_not_trusted(own_cache, tmp_path):
    header = tmp_path / "header"

    def make(folder):
        while not header.exists() or header.stat().st_ctime_ns <= int(folder.name[1:]):
            header.write_text("changed")
        return writing(b"old", [header])(folder)

    cache.fetch(["k"], make)
    assert content(cache.fetch(["k"], writing(b"new"))) == b"new"


def test_a_kill_in_mid_write_leaves_nothing_that_is_used(own_cache):
    code = """import os; from nvcc_plugin import cache
cache.fetch(["k"], lambda folder: [(folder / "out").write_text("half"), os.kill(os.getpid(), 9)])"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert content(cache.fetch(["k"], writing(b"whole"))) == b"whole"


def test_the_least_recently_used_are_evicted(own_cache, monkeypatch):
    monkeypatch.setattr(eviction, "LIMIT_BYTES", 1_000_000)
    entries = []
    for index in range(20):
        entries.append(cache.fetch([index], writing(bytes(100_000))))
        os.utime(entries[-1].folder, (0, entries[-1].folder.stat().st_mtime - 9000 + index))
        cache.fetch([0], writing(b"made again"))
        assert eviction.usage().bytes <= eviction.LIMIT_BYTES
    assert [entries[index].folder.exists() for index in (0, 1, 19)] == [True, False, True]


def test_a_kernels_old_drafts_go_unless_they_were_used_again(own_cache):
    before = cache.fetch(["from another kernel"], writing(b"x"))
    eviction._made_in_this_cell.clear()
    drafts = []
    for index in range(eviction.DRAFTS_KEPT + 3):
        drafts.append(cache.fetch([index], writing(b"x")))
        eviction.drop_old_drafts()
        eviction.drop_old_drafts()  # A cell that builds nothing does not count.
        if index == 30:
            cache.fetch([1], writing(b"made again"))
    kept = [each.folder.exists() for each in (before, *drafts[:4])]
    assert kept == [True, False, True, False, True]
    assert len(list(cache_root().glob("*/"))) == eviction.DRAFTS_KEPT + 2


def test_the_cache_is_private_and_clearing_it_spares_its_neighbours(own_cache, notebook):
    cache.fetch(["k"], writing(b"x"))
    assert cache_root().stat().st_mode & 0o077 == 0
    neighbour = cache_root().parent / "mine.txt"
    neighbour.write_text("")
    assert "1 entr" in notebook.ok("%cuda_cache").stdout
    assert "0 entries" in notebook.ok("%cuda_cache --clear").stdout
    assert neighbour.exists()


def test_a_cache_that_cannot_be_written_is_named(notebook, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", "/proc/cache")
    assert "NVCC_PLUGIN_CACHE_DIR" in notebook.fails("%%cuda --target cpu\nint main() {}").error


@pytest.mark.slow
def test_eight_kernels_build_one_cell_once(folder):
    with ExitStack() as stack:
        kernels = [stack.enter_context(Kernel(folder)) for _ in range(8)]
        for each in kernels:
            each.start(f"%%cuda -v\n{VECTOR_ADD}")
        cells = [each.finish() for each in kernels]
    assert all(VECTOR_ADD_OUTPUT in cell.stdout and not cell.error for cell in cells)
    assert sum("\n$ cudafe++" in cell.stdout for cell in cells) <= 1


def test_a_header_that_appears_during_the_build_is_not_trusted(own_cache, tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    for each in folders:
        each.mkdir()
    (folders[1] / "n.h").write_text("")
    new = folders[0] / "n.h"

    def make(folder):
        while not new.exists() or new.stat().st_ctime_ns <= int(folder.name[1:]):
            new.write_text("")
        return cache.Made("old", cache.Inputs([f"{folders[1]}/n.h"], list(map(str, folders))))

    cache.fetch(["k"], make)
    assert content(cache.fetch(["k"], writing(b"new"))) == b"new"


def test_clearing_waits_for_another_kernels_cell(own_cache, kernel):
    entry = cache.fetch(["k"], writing(b"x"))
    with eviction.in_use():
        kernel.start("%cuda_cache --clear")
        kernel.wait_for("Waiting for other notebooks")
        assert entry.folder.exists()
    assert "0 entries" in kernel.finish().stdout
