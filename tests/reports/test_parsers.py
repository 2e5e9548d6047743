"""Properties of the parsers of NVIDIA's tools' output."""

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from nvcc_plugin.inspection import ncu_figures, ncu_pages, sanitizer_log
from nvcc_plugin.inspection.user_options import UserOptions
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.gpu import assembly

NO_PROJECT = Project(Path("/nonexistent"), (), (), {})


def soup(*fragments):
    return st.lists(st.sampled_from(fragments), max_size=30).map("".join)


@given(soup('"', ",", '","', "a", " ", "0x", "7", "-", "\\"), st.integers(0, 10**12))
def test_quotes_in_source_text_do_not_shift_the_counts(text, count):
    instruction = f'"","","0x7f00","LDG R2, [R2]","{count}","-"'
    rows = [
        '"File Path","a, b.cu"',
        '"Line No","Source","Address","Source","# Samples","Other"',
        f'"12","{text}","-","-","{count}","-"',
        instruction,
        '"","","...","...","-","-"',
        instruction,
    ]
    ((place, line),) = ncu_pages.correlated_lines("\n".join(rows)).items()
    assert (place, line.text) == (("a, b.cu", 12), text)
    assert [each["# Samples"] for each in line.instructions.values()] == [count]
    whole = ncu_pages.source_files(f'"File Name","a.cu"\n"Line No","Source"\n"1","{text}"')
    assert whole == {"a.cu": (text.rstrip(),)}


@given(soup('"', ",", '","', "\n", "\r", "ID", "Line No", "1", "nan", "0x", "Grid Size", "=="))
def test_any_page_gives_rows(page):
    for launch in ncu_pages.raw_page(page).launches:
        assert ncu_figures.kernel_profile("k", [launch]).duration_seconds is None
    assert all(line >= 0 for _, line in ncu_pages.correlated_lines(page))


def test_an_older_ncu_without_shape_columns_or_kinds_of_estimate():
    launch = {f"launch__{what}_dim_{axis}": "2" for what in ("grid", "block") for axis in "xyz"}
    kernel = ncu_figures.kernel_profile("k", [launch])
    rule = {"Rule Name": "SomeNewRule", "Rule Type": "WRN", "Estimated Speedup": "12.5"}
    rule["Rule Description"] = "See the @url:guide:https://x/y#z@ and @section:Occ:Occupancy@."
    (advice,) = ncu_figures.ranked_advice(kernel, [rule])
    assert kernel.grid == kernel.block == (2, 2, 2)
    assert (advice.title, advice.text) == ("Some new rule", "See the guide and Occupancy.")
    assert (advice.speedup_percent, advice.speedup_scope) == (12.5, "kernel")


@given(
    soup(
        *("\n========= ", "\n=========     ", "at ", "k()+0x10", " in ", "a.cu", ":3", "Error: "),
        *("Race reported between ", "Write access at ", "[4 hazards]", "Device Frame:", "0x1"),
        *("Invalid __global__ read of size 4", "by thread (1,2,3)", "Warning: ", "\n"),
    )
)
def test_any_sanitizer_log_gives_distinct_findings(log):
    found = sanitizer_log.findings(log, NO_PROJECT)
    assert len(set(found)) == len(found)
    assert all(finding.count >= 1 and finding.message for finding in found)


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 3)), min_size=1, max_size=12))
def test_each_instruction_keeps_its_order_and_its_line(groups):
    ptx, sass, expected = [".visible .entry k()", "{"], [".text.k:"], []
    for line, count in groups:
        ptx.append(f"\t.loc\t1 {line} 5")
        sass.append(f'\t//## File "a.cu", line {line}')
        for _ in range(count):
            ptx.append(f"\top{len(expected)};")
            sass.append(f"  /*{len(expected):04x}*/  op{len(expected)} ;")
            expected.append((f"op{len(expected)}", (("a.cu", line),)))
    ptx += ["}", '\t.file\t1 "a.cu"']
    for parse, lines in ((assembly.ptx_stretches, ptx), (assembly.sass_stretches, sass)):
        assert expected == [
            (word.rstrip(";"), stretch.origins)
            for stretch in parse("\n".join(lines))
            for word in stretch.code.split()
            if word.startswith("op")
        ]


@given(
    st.text("abc1,:", min_size=1), st.sampled_from(["-c {}", "-c{}", "--count {}", "--count={}"])
)
def test_an_option_is_found_however_it_is_spelled(value, spelling):
    options = UserOptions(["--counter", "--csv", *spelling.format(value).split(), "-f"])
    assert options.values("-c", "--count") == [value]
