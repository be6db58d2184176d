"""The commands that the README shows, and the links between the pages."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[0].read_text(), re.M | re.S)


def test_the_demo_prints_the_report_of_the_readme_twice():
    demo, test = (line.split("#")[0].strip() for line in blocks("sh")[0].splitlines())
    assert test == "./dev test"  # which is running now
    done = subprocess.run(demo, shell=True, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "size 7: eager gives 1 blocks, compiled 2" in done.stdout
    for line in blocks("text")[0].splitlines():
        assert line in ("", "...") or done.stdout.count(line) >= 2, line


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
