"""Which of ncu's metrics make each figure, and what its rules are called."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence

from nvcc_plugin.inspection.ncu_pages import Row, SourceLine, number, rule_text
from nvcc_plugin.results.profile import Advice, KernelProfile, LineProfile
from nvcc_plugin.results.run import Triple

SOURCE_METRICS = (
    "smsp__pcsamp_sample_count",
    "inst_executed",
    "memory_l2_theoretical_sectors_global",
    "memory_l2_theoretical_sectors_global_ideal",
    "memory_l1_wavefronts_shared",
    "memory_l1_wavefronts_shared_ideal",
)

_OF_PEAK = ".avg.pct_of_peak_sustained_elapsed"
_PER_CYCLE = ".sum.per_cycle_elapsed"
_RULE_TITLES = {
    "AchievedOccupancy": "Occupancy below its limit",
    "CPIStall": "Warp stalls",
    "FPInstructions": "Unfused floating-point instructions",
    "HighPipeUtilization": "Use of the compute pipelines",
    "IssueSlotUtilization": "Idle issue slots",
    "MemoryCacheAccessPattern": "Cache access pattern",
    "SOLBottleneck": "Bottleneck",
    "SOLFPRoofline": "Floating-point precision",
    "SharedMemoryConflicts": "Bank conflicts",
    "UncoalescedGlobalAccess": "Excess global sectors",
    "UncoalescedSharedAccess": "Excess shared-memory passes",
}


def shape(launch: Row) -> tuple[Triple, Triple]:
    """The grid and the block. Older versions have only the launch__ metrics for them."""

    def triple(what: str) -> Triple:
        sizes = re.findall(r"\d+", launch.get(f"{what.title()} Size", ""))
        if len(sizes) != 3:
            sizes = [launch.get(f"launch__{what}_dim_{axis}") for axis in "xyz"]
        x, y, z = (int(number(size) or 0) for size in sizes)
        return x, y, z

    return triple("grid"), triple("block")


def mean(launches: Sequence[Row], metric: str) -> float | None:
    values = [value for row in launches if (value := number(row.get(metric))) is not None]
    return statistics.fmean(values) if values else None


def kernel_profile(name: str, launches: Sequence[Row]) -> KernelProfile:
    def value(metric: str) -> float | None:
        return mean(launches, metric)

    def whole(metric: str) -> int | None:
        return None if (found := value(metric)) is None else round(found)

    def flops(precision: str) -> float | None:
        add, multiply, fused = (
            value(f"smsp__sass_thread_inst_executed_op_{precision}{op}_pred_on{_PER_CYCLE}")
            for op in ("add", "mul", "fma")
        )
        total = _sum(add, multiply, _product(2, fused))
        return _product(total, value("smsp__cycles_elapsed.avg.per_second"))

    def peak_flops(precision: str) -> float | None:
        fused = f"sm__sass_thread_inst_executed_op_{precision}fma_pred_on.sum.peak_sustained"
        return _product(2, value(fused), value("sm__cycles_elapsed.avg.per_second"))

    return KernelProfile(
        name,
        len(launches),
        *shape(launches[0]),
        global_load_requests=value("l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"),
        global_load_sectors=value("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"),
        global_store_requests=value("l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"),
        global_store_sectors=value("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"),
        shared_requests=_sum(
            value("smsp__sass_inst_executed_op_shared_ld.sum"),
            value("smsp__sass_inst_executed_op_shared_st.sum"),
            value("smsp__inst_executed_op_shared_atom.sum") or 0,
        ),
        bank_conflicts=value("l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"),
        duration_seconds=_product(value("gpu__time_duration.sum"), 1e-9),
        compute_percent=value(f"sm__throughput{_OF_PEAK}"),
        memory_percent=value(f"gpu__compute_memory_throughput{_OF_PEAK}"),
        dram_percent=value(f"gpu__dram_throughput{_OF_PEAK}"),
        occupancy_percent=value("sm__warps_active.avg.pct_of_peak_sustained_active"),
        max_occupancy_percent=value("sm__maximum_warps_per_active_cycle_pct"),
        registers=whole("launch__registers_per_thread"),
        multiprocessors=whole("device__attribute_multiprocessor_count"),
        fp32_flops_per_second=flops("f"),
        fp64_flops_per_second=flops("d"),
        peak_fp32_flops_per_second=peak_flops("f"),
        peak_fp64_flops_per_second=peak_flops("d"),
        dram_bytes_per_second=value("dram__bytes.sum.per_second"),
        peak_dram_bytes_per_second=_product(
            value("dram__bytes.sum.peak_sustained"), value("dram__cycles_elapsed.avg.per_second")
        ),
    )


def line_profile(kernel: KernelProfile, file: str, line: int, source: SourceLine) -> LineProfile:
    instructions = source.instructions.values()
    total = sum(instructions, Counter[str]())
    ideal_sectors, ideal_passes = (
        "L2 Theoretical Sectors Global Ideal",
        "L1 Wavefronts Shared Ideal",
    )

    def requests(ideal: str) -> int:
        # An instruction that no thread takes part in is executed, but makes no request.
        return sum(min(each["Instructions Executed"], each[ideal]) for each in instructions)

    return LineProfile(
        *(kernel.name, kernel.grid, kernel.block, file, line, source.text),
        global_requests=requests(ideal_sectors),
        global_sectors=total["L2 Theoretical Sectors Global"],
        ideal_global_sectors=total[ideal_sectors],
        shared_requests=requests(ideal_passes),
        bank_conflicts=max(0, total["L1 Wavefronts Shared"] - total[ideal_passes]),
        samples=total["# Samples"],
    )


def ranked_advice(kernel: KernelProfile, details: Sequence[Row]) -> list[Advice]:
    """Estimates for the whole kernel come first: a unit's says little about the run time."""
    advice = [_advice(kernel, row) for row in details if row.get("Rule Type") in ("OPT", "WRN")]
    ranks = {"kernel": 0, "unit": 1, None: 2}
    return sorted(
        advice, key=lambda each: (ranks[each.speedup_scope], -(each.speedup_percent or 0))
    )


def _advice(kernel: KernelProfile, row: Row) -> Advice:
    rule = row.get("Rule Name", "")
    title = _RULE_TITLES.get(rule) or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", rule).capitalize()
    text = rule_text(row.get("Rule Description", ""))
    speedup = number(row.get("Estimated Speedup"))
    if speedup is None:
        return Advice(kernel.name, kernel.grid, kernel.block, title, text)
    local = row.get("Estimated Speedup Type") == "local"
    return Advice(
        kernel.name, kernel.grid, kernel.block, title, text, speedup, "unit" if local else "kernel"
    )


def _sum(*terms: float | None) -> float | None:
    return None if None in terms else sum(filter(None, terms))


def _product(*factors: float | None) -> float | None:
    known = [factor for factor in factors if factor is not None]
    return math.prod(known) if len(known) == len(factors) else None
