"""The programs whose builds are timed. Each `edit` gives different code and different output."""

from pathlib import Path

TYPICAL = Path(__file__).with_name("typical_cell.cu")
THRUST = Path(__file__).with_name("thrust_cell.cu")


def typical(edit: int) -> str:
    return TYPICAL.read_text().replace("kEdit = 0", f"kEdit = {edit}")


def thrust(edit: int) -> str:
    return THRUST.read_text().replace("kEdit = 0", f"kEdit = {edit}")


EDITS: dict[str, tuple[str, str]] = {
    "a kernel's body edited": ("/*kernel*/ 0", "{}"),
    "host code edited": ("/*host*/ 0", "{}"),
    "both edited": ("kEdit = 0", "kEdit = {}"),
    "a line added": ("int main() {", "LINES// {}\nint main() {{"),
}
"""What each kind of edit replaces, and with what."""


def edited(name: str, kind: str, edit: int) -> tuple[str, str]:
    """The cell, and what it must print."""
    old, new = EDITS[kind]
    text = Path(__file__).with_name(f"{name}_cell.cu").read_text()
    assert old in text
    text = text.replace(old, new.format(edit).replace("LINES", "\n" * (edit % 50)))
    return text, expected(edit if kind in ("host code edited", "both edited") else 0)


def expected(edit: int) -> str:
    return f"edit {edit}\n"


def project(size: int) -> dict[str, str]:
    """`size` files, each the typical cell under other names, and `main.cu` calls them all."""
    names = [f"part{index}" for index in range(1, size)]
    files = {f"{name}.cu": part(name, 0) for name in names}
    declarations = "".join(f"int {name}();\n" for name in names)
    calls = "".join(f" {name}();" for name in names)
    return files | {
        "main.cu": typical(0).replace("int main() {", f"{declarations}int main() {{{calls}")
    }


def part(name: str, edit: int) -> str:
    return typical(edit).replace("main", name).replace("scale", f"scale_{name}")
