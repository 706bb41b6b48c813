"""Whatever a page names is there: pages, headings, pictures, files, Python names, commands and flags."""

import pkgutil
import re
from pathlib import Path

import pytest

from tests.docs.manual import PAGES, ROOT, Page
from tests.docs.shell import faults_of, shell_lines

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
_PACKAGES = "calibration|companion|koan|models|vision"


@every_page
def test_links_lead_to_files_and_headings(page):
    def leads_somewhere(link):
        target, anchor = page.follow(link), link.partition("#")[2]
        return target.path.is_file() and (not anchor or anchor in target.anchors)

    assert [link for link in page.links if "://" not in link and not leads_somewhere(link)] == []


def test_the_readme_lists_every_page():
    readme = Page("README.md")
    listed = {readme.follow(link) for link in readme.links}
    assert [page.name for page in PAGES if page.name.startswith("docs/") and page not in listed] == []


def test_every_picture_is_shown_with_a_description():
    shown = {page.follow(link).path for page in PAGES for link in re.findall(r"!\[[^\]]+\]\((.+?)\)", page.prose)}
    assert shown == {path for path in (ROOT / "docs").rglob("*") if path.suffix in {".png", ".svg", ".jpg"}}


@every_page
def test_the_files_and_python_names_exist(page):
    paths = [span for span in page.spans if re.fullmatch(rf"({_PACKAGES}|benchmarks|deploy|tests|training)/\S*", span)]
    assert [path for path in paths if not any(ROOT.glob(path.rstrip("/")))] == []
    for span in page.spans:
        if (name := re.match(rf"({_PACKAGES})(\.\w+)+", span)) and Path(name[0]).suffix not in {".json", ".svg"}:
            pkgutil.resolve_name(name[0])


@every_page
def test_the_commands_and_their_flags_exist(page):
    spans = [span for span in page.spans if re.match(r"(sudo )?(zendo|\./run|(\.venv/bin/)?python|deploy/\S+) ", span)]
    assert [fault for line in spans + shell_lines(page) for fault in faults_of(line)] == []


@pytest.mark.parametrize(
    "line",
    [
        "zendo shuffle",
        "sudo zendo archive erase",
        "./run read a.jpg --quick",
        "zendo rule words && zendo rule deal --level simple",
        "python benchmarks/nothing.py",
        "python benchmarks/soak/run.py --gently",
        "python -m training forget",
        "sudo deploy/pi/install --quick",
    ],
)
def test_a_command_or_flag_that_does_not_exist_is_found(line):
    assert len(faults_of(line)) == 1


def test_the_readmes_figures_are_those_of_the_pages_with_their_methods():
    readme = Page("README.md")
    for what, *cells in readme.rows("What"):
        figures = " ".join(cells)
        source = readme.follow(re.search(r"\]\((.+?)\)", what)[1]).text
        numbers = re.findall(r"\d+ of \d+|[\d.]+(?:%| m?s\b)", figures)
        assert numbers
        assert [each for each in numbers if not re.search(rf"(?<![\d.]){re.escape(each)}", source)] == [], what
