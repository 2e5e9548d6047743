"""Thinning out an object's callbacks leaves every one that a check needs."""

import platform
import subprocess
from collections import Counter

import pytest
from support.tools import need

from nvcc_plugin.targets.cpu import callbacks, elf

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it edits x86-64 code")

SOURCE = """
__thread int own;
void copy(int* to, int count) {
  if (count > 5) *to = own;
}
"""


def calls_in(file):
    names = (each.symbol.name for section in file.sections for each in section.relocations)
    return Counter(name.decode() for name in names if name.startswith(b"__"))


def test_only_needless_calls_go(tmp_path):
    flags = ["-O1", "-fPIE", "-fsanitize=thread", "-fsanitize-coverage=trace-pc,trace-cmp"]
    command = [need("g++"), *flags, "-x", "c++", "-c", "-", "-o", tmp_path / "copy.o"]
    subprocess.run(command, input=SOURCE, text=True, check=True)
    file = elf.read((tmp_path / "copy.o").read_bytes())
    before = calls_in(file)
    callbacks.drop_thread_local_accesses(file)
    callbacks.join_blocks_to_next_calls(file)
    after = calls_in(elf.read(elf.write(file)))
    assert after - before == {"__nvcc_plugin_block_const_cmp4": 1, "__nvcc_plugin_block_write4": 1}
    assert before - after == {
        "__tsan_read4": 1,
        "__tsan_write4": 1,
        "__sanitizer_cov_trace_pc": 2,
        "__sanitizer_cov_trace_const_cmp4": 1,
    }
