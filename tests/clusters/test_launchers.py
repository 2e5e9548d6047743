import subprocess
from pathlib import Path

import numpy
import pytest
from support.fakes import fake_driver
from support.processes import eventually, is_running
from support.programs import VECTOR_ADD, VECTOR_ADD_OUTPUT, main, prints
from support.tools import need

RANK = """__global__ void first() {} __global__ void second() {}
int rank() {
  return atoi(getenv("SLURM_PROCID") ? getenv("SLURM_PROCID") : getenv("OMPI_COMM_WORLD_RANK"));
}"""


def test_every_rank_runs_and_is_counted(launcher, notebook):
    cell = notebook.ok(f'%%cuda --launcher "{launcher}" --result r\n{VECTOR_ADD}')
    assert cell.stdout == VECTOR_ADD_OUTPUT * 2
    assert notebook.variables["r"].kernels[0].launches == 2
    assert not list((notebook.folder / "src/.runs").iterdir())


def test_launch_failures_of_every_rank_are_reported(launcher, notebook, on_cpu):
    source = main("if (rank()) second<<<0, 1>>>(); else first<<<1, 2000>>>();", RANK)
    error = notebook.fails(f'%%cuda --launcher "{launcher}"\n{source}').error
    assert "Rank 0: Kernel `first`" in error
    assert "Rank 1: Kernel `second`" in error


def test_endings_of_every_rank_are_reported(slurm, notebook, on_cpu):
    source = main("if (rank()) abort(); return 3;", RANK)
    error = notebook.fails(f'%%cuda --launcher "{slurm}"\n{source}').error
    assert "Rank 0: The program ended with exit code 3" in error
    assert "Rank 1: The program was ended by SIGABRT" in error


def test_an_interrupt_cancels_the_job(launcher, on_cpu, kernel):
    source = main(r'printf("%d rank%d\n", getpid(), rank()); for (;;) pause();', RANK)
    kernel.start(f'%%cuda --launcher "{launcher}"\n{source}')
    kernel.wait_for("rank0")
    pids = [int(line.split()[0]) for line in kernel.wait_for("rank1").stdout.splitlines()]
    kernel.manager.interrupt_kernel()
    assert kernel.finish().error.startswith("Interrupted")
    assert eventually(lambda: not any(map(is_running, pids)))
    if launcher.startswith("srun"):
        assert eventually(lambda: not subprocess.check_output(["squeue", "--noheader"]))


@pytest.mark.slow
def test_auto_looks_for_the_gpu_on_the_node(slurm, notebook, tmp_path):
    need("nvcc")
    launcher = f"{slurm} --export=ALL,LD_LIBRARY_PATH={fake_driver(tmp_path, capabilities=[86])}"
    cell = notebook.ok(f'%%cuda --launcher "{launcher}" --result r\n{prints("__CUDA_ARCH_LIST__")}')
    assert (notebook.variables["r"].target, cell.stdout) == ("gpu", "860\n860\n")


def test_a_refused_job_is_reported(slurm, notebook):
    assert "partition" in notebook.fails(f'%%cuda --launcher "srun -p nope"\n{prints(1)}').error


@pytest.mark.slow
def test_mpi_builds(mpirun, notebook, either_build):
    source = main(
        """int rank, sum; MPI_Init(&argc, &argv); MPI_Comm_rank(MPI_COMM_WORLD, &rank); ++rank;
        MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
        if (rank == 1) printf("%d", sum); MPI_Finalize();""",
        "#include <mpi.h>",
    )
    assert notebook.ok(f'%%cuda --launcher "{mpirun}"\n{source}').stdout == "3"


def test_all_that_a_program_needs_is_in_the_notebooks_folder(notebook, on_cpu):
    source = main(
        """puts(realpath("/proc/self/exe", 0)); puts(getenv("NVCC_PLUGIN_ARRAYS"));
        nb::output<int>("y", {})[0] = nb::scalar<int>("x") + 1;""",
        "#include <notebook.h>",
    )
    notebook.variables["x"] = 4
    cell = notebook.ok(f'%%cuda --launcher "env -i" --in x --out y\n{source}')
    paths = [Path(line) for line in cell.stdout.splitlines()]
    assert [path.is_relative_to(notebook.folder) for path in paths] == [True, True]
    assert notebook.variables["y"] == numpy.int32(5)


@pytest.mark.parametrize("target", ["auto", "cpu"])
def test_a_missing_launcher_is_named(notebook, target):
    error = notebook.fails(f"%%cuda --target {target} --launcher nope-run\n{prints(1)}").error
    assert "nope-run was not found" in error


def test_an_output_made_by_several_ranks_fails(mpirun, notebook, on_cpu):
    source = main('nb::output<int>("y", {2});', "#include <notebook.h>")
    assert "2 ranks" in notebook.fails(f'%%cuda --launcher "{mpirun}" --out y\n{source}').error
