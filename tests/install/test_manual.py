"""The commands that the README shows, and the links between the pages."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[0].read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def demo_output():
    demo, test = (line.split("#")[0].strip() for line in blocks("sh")[0].splitlines())
    assert test == "./dev test"  # which is running now
    done = subprocess.run(demo, shell=True, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_demo_prints_the_report_of_the_readme_twice(demo_output):
    assert "size 7: eager gives 1 blocks, compiled 2" in demo_output
    for line in blocks("text")[0].splitlines():
        assert line in ("", "...") or demo_output.count(line) >= 2, line


@pytest.mark.usefixtures("demo_output")  # It installs the package in build/site.
def test_the_other_commands_of_the_readme(tmp_path):
    site, python = ROOT / "build" / "site", Path(os.environ["TV_TORCH_PYTHON"])
    environment = os.environ | {
        "PATH": os.pathsep.join(map(str, (site / "bin", python.parent, os.environ["PATH"]))),
        "PYTHONPATH": str(site),
        "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "cache"),
    }
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    expected = [
        (0, "avoidable recompiles"),
        (1, "diverges: blocks"),
        (0, "a size fixed by an operation"),
        (1, "% 8 != 0"),
        (0, ""),
    ]
    for command, (status, text) in zip(blocks("sh")[1].splitlines(), expected, strict=True):
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status and text in done.stdout + done.stderr, done
    assert "Compiles by cause" in (tmp_path / "report.html").read_text()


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
