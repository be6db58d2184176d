"""`tv-check report`: the page as headless Chromium builds and draws it."""

import html.parser
import json
import os
import shutil
import struct
import subprocess

import pytest
from running import run
from runs import RECORDED, X0, Y0, graph, size, step, write_run

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1100,900",
]


def chromium(page, *options):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need Chromium"
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={page.parent / 'profile'}"
    command = [program, *FLAGS, *as_root, profile, *options, page.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


class Document(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def classes(self, tag):
        return [attributes.get("class") for name, attributes in self.elements if name == tag]


def write_page(folder, *runs):
    page = folder / "report.html"
    done = run("report", *runs, "-o", page, "--json", "--timeout", "120")
    return page, done


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    page, done = write_page(tmp_path_factory.mktemp("report"), RECORDED)
    assert done.returncode == 0
    return page, json.loads(done.stdout), Document(chromium(page, "--dump-dom"))


def test_verdicts_and_the_failure_beside_its_line(recorded):
    _, summary, document = recorded
    expected = ["valid"] * 8 + ["diverges"]
    assert [each["verdict"] for each in summary["dumps"]] == expected
    assert list(filter(None, document.classes("td"))) == expected
    line = document.texts.index("return x.new_ones(-((x.size(0) // 2) // -3))")
    assert document.texts[line - 1] == "recompiles.py:29"
    assert f"==> {X0}: 7" in document.texts[line + 2]


def test_the_timeline_has_a_bar_for_each_compile_by_cause(recorded):
    bars = recorded[2].classes("rect")
    causes = ["first", "fixed_by_operation", "duck_sizing", "zero_one", "static_size"]
    assert [bars.count(each) for each in causes] == [4, 2, 1, 1, 1]


def test_the_picture_shows_accepted_sizes_and_gaps(recorded):
    document = recorded[2]
    assert {"graph 1/2: 6", "gaps: 1..2, 5, 7..64"} <= set(document.texts)
    assert any(text.endswith("where n % 8 == 0") for text in document.texts)
    assert {"accepted", "gap"} <= set(document.classes("rect"))


def test_the_page_stands_alone_and_is_drawn(recorded):
    page, _, document = recorded
    assert not any({"src", "href"} & attributes.keys() for _, attributes in document.elements)
    assert "url(" not in page.read_text()
    shot, blank = page.with_name("shot.png"), page.with_name("blank.html")
    blank.write_text("")
    chromium(blank, f"--screenshot={shot}")
    empty = shot.stat().st_size
    chromium(page, f"--screenshot={shot}")
    assert struct.unpack(">II", shot.read_bytes()[16:24]) == (1100, 900)
    assert shot.stat().st_size > 5 * empty


def test_names_and_source_lines_stay_text(tmp_path):
    text = "</title></pre></svg>'\"><img src=x onerror=alert(1)><script>alert(1)</script>&amp;"
    frame = {"file": text, "line": 2, "function": text, "code": text}
    wrong = {"expr": "n", "compiled": "n + 1", "node": text, "stack": [frame]}
    failed = {"guard": text, "source": text, "value": text, "frame": frame}
    dumps = [graph([], [size(f"L[{text}].size()[0]", n, "n")], [wrong]) for n in (4, 5)]
    dumps[1]["compile"] = {"lookups": [{"graph": text, "other_guards": [failed]}]}
    for each in dumps:
        each["graph"] = {"name": text, "id": text, "file": text}
    page, done = write_page(tmp_path, write_run(tmp_path / "<b>'run'", *dumps))
    assert done.returncode == 0
    document = Document(chromium(page, "--dump-dom"))
    assert not {"img", "script"} & {tag for tag, _ in document.elements}
    assert not any(key.startswith("on") for _, each in document.elements for key in each)
    assert text in document.texts and any("<b>'run'" in each for each in document.texts)


def test_an_unreadable_dump_is_on_the_page_and_is_an_error(tmp_path):
    folder = write_run(tmp_path / "run", graph(["n > 1"], 4))
    (folder / "cut.json").write_text('{"format": ')
    page, done = write_page(tmp_path, folder)
    assert done.returncode == 2 and "cut.json" in done.stderr
    assert list(filter(None, Document(page.read_text()).classes("td"))) == ["error", "valid"]


@pytest.mark.parametrize("name", ["0.json", "train.py", "missing/report.html"])
def test_nothing_but_a_page_is_overwritten(tmp_path, name):
    write_run(tmp_path, graph([], 4))
    (tmp_path / "train.py").write_text("import torch\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run("report", tmp_path, "-o", tmp_path / name)
    assert done.returncode == 2 and name in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_run_of_forty_graphs(tmp_path):
    wrong = step("n // 2", "n", 9)
    dumps = []
    for index in range(40):
        n = 4 + index
        inputs = [size(X0, n, "n"), size(Y0, n, "m")]
        dumps.append(graph([f"n <= {n}", "m == n"], inputs, [wrong] if index % 4 == 0 else []))
        dumps[-1]["graph"] = {"name": "forward", "file": "m.py", "line": 1 + index % 4}
    page, _ = write_page(tmp_path, write_run(tmp_path / "run", *dumps))
    document = Document(page.read_text())
    text = "".join(document.texts)
    assert document.classes("section").count("failure") == 1 and "The same in 9 more graphs" in text
    assert [document.texts.count(f"forward (m.py:{line})") for line in range(1, 5)] == [1] * 4
    assert document.classes("figure").count("sizes") == 4 and "y.size(0) moving along" in text
    assert "gaps: 0" not in text
    assert text.index("Recommendation") < text.index("Graphs that are not proved")
