"""Prints the figures as a Markdown table, and exits with 1 if a bound is missed."""

import argparse
import os
import sys
import tempfile

from benchmarks import (
    calls,
    checks,
    cpu_kernels,
    edit_loop,
    endurance,
    extensions,
    overheads,
    pocl,
    rewriter,
    slowdowns,
    ways_in,
)
from benchmarks.figure import TABLE_HEAD

SUITES = {
    "cells": edit_loop.measure,
    "calls": calls.measure,
    "extensions": extensions.measure,
    "checks": checks.measure,
    "slowdowns": slowdowns.measure,
    "rewriter": rewriter.measure,
    "kernels": cpu_kernels.measure,
    "pocl": pocl.measure,
    "ways": ways_in.measure,
    "overheads": overheads.measure,
    "endurance": endurance.measure,
    "scaling": edit_loop.scaling,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SUITES, default=list(SUITES))
    chosen = parser.parse_args().only
    holds = True
    print(TABLE_HEAD)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NVCC_PLUGIN_CACHE_DIR"] = cache
        for suite in chosen:
            for figure in SUITES[suite]():
                print(figure, flush=True)
                holds &= figure.holds
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
