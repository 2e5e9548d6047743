import re

import pytest
from support.tools import REPOSITORY

PAGES = sorted(
    [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *REPOSITORY.glob("docs/*.md")]
)


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    """Each link into the repository, as a path and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page))):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), path


def test_every_page_and_picture_is_linked():
    files = {each.resolve() for each in REPOSITORY.glob("docs/**/*.*")}
    assert not files - {path for page in PAGES for path, _ in links(page)}


def test_the_pages_that_the_source_names_exist():
    sources = [*REPOSITORY.glob("nvcc_plugin/**/*.py"), *REPOSITORY.glob("benchmarks/*.py")]
    named = {name for each in sources for name in re.findall(r"docs/[\w-]+\.md", each.read_text())}
    assert named and all((REPOSITORY / name).exists() for name in named), named
