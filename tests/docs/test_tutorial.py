import re

from support.tools import REPOSITORY


def on_one_line(text):
    return " ".join(text.split())


def test_the_tutorials_cells_print_what_it_shows(notebook):
    page = (REPOSITORY / "docs/tutorial.md").read_text()
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", page)
    assert sum(language == "text" for language, _ in blocks) >= 5
    outputs = []
    for language, text in blocks:
        if language == "text":
            assert on_one_line(text) in on_one_line(outputs[-1])
        else:
            outputs.append(notebook.ok(text).text)
    assert sum("Warning" in each for each in outputs) == 1  # Only the cell with the bug.
