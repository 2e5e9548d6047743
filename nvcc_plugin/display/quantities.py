"""Numbers as a reader wants them. A figure that is missing becomes an empty string."""

from nvcc_plugin.results.run import Triple


def significant(value: float | None) -> str:
    """Three significant digits, and never an exponent for a large number."""
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def exact(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def percent(value: float | None) -> str:
    if value is None:
        return ""
    return "<1%" if 0 < value < 0.5 else f"{value:.0f}%"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    for unit, scale in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * scale:
            return f"{significant(seconds / scale)} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def metric(value: float | None, unit: str) -> str:
    """With a decimal prefix, as in `1.5 GB/s`."""
    if value is None:
        return ""
    for prefix, scale in (("P", 1e15), ("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if value >= 0.9995 * scale:
            return f"{significant(value / scale)} {prefix}{unit}"
    return f"{significant(value)} {unit}"


def dimensions(sizes: Triple) -> str:
    shown = list(sizes)
    while len(shown) > 1 and shown[-1] == 1:
        shown.pop()
    return "\N{MULTIPLICATION SIGN}".join(map(str, shown))


def file_size(count: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if count < 1000 or unit == "GB":
            break
        count /= 1000
    return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"
