"""%cuda_report on real reports, through the real ncu."""

import base64
import subprocess
from xml.etree import ElementTree

import pytest
from reports.pages import Page, assert_same_facts, flat
from support.tools import data_frame, need

# Microseconds, load requests, load sectors, bank conflicts, registers, and the verdict's gist.
SAMPLES = {
    "addConstDouble3": (89.9, 98_304, 2_359_296, 0, 16, "uncoalesced accesses waste 67%"),
    "addConstDouble": (89.2, 98_304, 786_432, 0, 16, "Limited by memory bandwidth"),
    "transposeCoalesced": (1420.8, 2_097_152, 8_388_608, 65_011_712, 24, "bank conflicts add"),
    "transposeNoBankConflicts": (999, 2_097_152, 8_388_608, 0, 24, "Limited by memory bandwidth"),
    "sobelDouble": (628.0, 294_912, 1_565_698, 0, 34, "Limited by double-precision arithmetic"),
    "sobelFloat": (31.9, 294_912, 1_565_558, 0, 22, "Limited by compute, at 78% of peak"),
}


def show(notebook, path):
    cell = notebook.ok(f'%cuda_report "{path}" --result shown')
    return notebook.variables["shown"].profile, cell.displays[-1]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", SAMPLES)
def test_sample_report(notebook, samples, name):
    microseconds, requests, sectors, conflicts, registers, gist = SAMPLES[name]
    profile, bundle = show(notebook, samples[name])

    (kernel,) = profile.kernels
    assert kernel.duration_seconds * 1e6 == pytest.approx(microseconds, rel=0.01)
    assert (kernel.global_load_requests, kernel.global_load_sectors) == (requests, sectors)
    assert (kernel.bank_conflicts, kernel.registers) == (conflicts, registers)
    assert gist in kernel.verdict
    assert sum(line.bank_conflicts for line in profile.lines) == conflicts
    all_requests = kernel.global_load_requests + kernel.global_store_requests
    assert sum(line.global_requests for line in profile.lines) == all_requests

    gains = [each.speedup_percent for each in profile.advice if each.speedup_scope == "kernel"]
    assert gains and gains == sorted(gains, reverse=True)
    text = flat(bundle["text/plain"])
    assert kernel.verdict in text and "NVIDIA RTX A4500" in text
    assert "@url" not in text and "https://" not in text
    assert flat(max(profile.lines, key=lambda line: line.samples).text)[:30] in text
    assert_same_facts(bundle)


@pytest.mark.slow
def test_the_roofline_puts_a_kernel_under_its_roof(notebook, samples):
    profile, bundle = show(notebook, samples["sobelDouble"])
    (kernel,) = profile.kernels
    # ncu's own rule says that this kernel reaches 53% of a peak that is 1/64 of FP32's.
    assert round(100 * kernel.fp64_flops_per_second / kernel.peak_fp64_flops_per_second) == 53
    assert kernel.peak_fp32_flops_per_second == 64 * kernel.peak_fp64_flops_per_second
    assert "53% of its roof" in flat(bundle["text/plain"])

    (image,) = Page(bundle["text/html"]).images
    svg = ElementTree.fromstring(base64.b64decode(image.partition(",")[2]))
    roof = svg.findall("{*}path[@fill='none']")[-1]
    level = float(roof.get("d").split()[-1].partition("H")[0])
    point = svg.findall("{*}circle")[-1]
    assert point.get("fill") == roof.get("stroke")
    assert level < float(point.get("cy")) < level + 20


@pytest.mark.slow
def test_launches_are_grouped_and_keep_their_own_lines(notebook, three_launches):
    profile, bundle = show(notebook, three_launches)

    kernels = data_frame(profile.kernels).set_index("name")
    assert kernels.launches.to_dict() == {"Sobel<float>": 1, "transposeCoalesced": 2}
    assert kernels.sectors_per_load["transposeCoalesced"] == 4
    lines = data_frame(profile.lines)
    worst = lines.loc[lines.bank_conflicts.idxmax()]
    assert (worst.kernel, worst.line) == ("transposeCoalesced", 95)
    assert worst.bank_conflicts == 65_011_712
    advice = data_frame(profile.advice).dropna(subset="line")
    assert advice.set_index("kernel").line.to_dict() == {
        "Sobel<float>": 78,
        "transposeCoalesced": 95,
    }
    assert "Sobel&lt;float&gt;" in bundle["text/html"]
    assert "mean of 2 launches" in bundle["text/plain"]


@pytest.mark.slow
def test_a_german_locale_changes_nothing(notebook, samples, tmp_path, monkeypatch):
    report = samples["transposeCoalesced"]
    expected = show(notebook, report)
    made = [need("localedef"), "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"]
    if subprocess.run(made, capture_output=True, check=False).returncode:
        pytest.skip("needs the locale sources, which Debian has in the package locales")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")

    page = subprocess.check_output([need("ncu"), "--import", report, "--csv"], text=True)
    assert '"90,23"' in page, "the locale has no effect on ncu, so this test would show nothing"
    assert show(notebook, report) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "content", [b"", b"int main() { return 0; }\n" * 9, b"NVR\0" + b"\xff" * 99]
)
def test_a_file_that_is_no_report(notebook, content):
    need("ncu")
    (notebook.folder / "my file.ncu-rep").write_bytes(content)
    error = notebook.fails('%cuda_report "my file.ncu-rep"').error
    assert "my file.ncu-rep is not a report" in error


def test_a_truncated_report(notebook, samples):
    (notebook.folder / "cut.ncu-rep").write_bytes(samples["sobelFloat"].read_bytes()[:30_000])
    assert "damaged" in notebook.fails("%cuda_report cut.ncu-rep").error


def test_a_missing_file(notebook):
    assert "no file" in notebook.fails("%cuda_report absent.ncu-rep").error


@pytest.mark.slow
def test_two_reports_are_kept_and_compared(notebook, samples):
    for name, sample in (("before", "transposeCoalesced"), ("after", "transposeNoBankConflicts")):
        (notebook.folder / f"{name}.ncu-rep").symlink_to(samples[sample])
    cell = notebook.ok("%cuda_report before.ncu-rep after.ncu-rep --result r")
    profile = notebook.variables["r"].profile
    assert {each.name: each.bank_conflicts for each in profile.kernels} == {
        "before: transposeCoalesced": 65_011_712,
        "after: transposeNoBankConflicts": 0,
    }
    assert {line.kernel for line in profile.lines} == {each.name for each in profile.kernels}
    assert len(cell.displays) == 1 and "roof" not in cell.text.lower()
