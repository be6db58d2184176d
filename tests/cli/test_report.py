"""What people read."""

import json
import os
import pty
import subprocess

from running import CASES, TV_CHECK, dump, report, run

BLOCKS = dump(
    [
        {
            "expr": "half // -3",
            "compiled": "s77 // -6",
            "node": "%floordiv_1 = call_function[target=operator.floordiv](args = (%floordiv, -3))",
            "stack": [{"file": "model.py", "line": 4, "function": "blocks"}],
        }
    ],
    ["2 <= L['x'].size()[0]", "L['y'].size()[0] == 3"],
    [
        {"source": "L['x'].size()[0]", "symbol": "s77", "hint": 12, "min": 0},
        {"source": "L['y'].size()[0]", "hint": 3, "min": 0},
    ],
    defs=[{"name": "half", "expr": "s77 // 2"}],
    graph={"name": "blocks", "id": "0/0"},
    skipped=[{"reason": "a jagged size", "count": 2}],
)


def test_the_report_of_a_divergence(tmp_path):
    (tmp_path / "model.py").write_text("\n\n\n    return x.new_ones(-((x.size(0) // 2) // -3))\n")
    (tmp_path / "dump.json").write_text(json.dumps(BLOCKS))
    assert run("dump.json", cwd=tmp_path).stdout == (
        """\
model.py:4: error: translation validation failed when evaluating: (s77 // 2) // -3
    4 |     return x.new_ones(-((x.size(0) // 2) // -3))

Failure occurred while running node:
    %floordiv_1 = call_function[target=operator.floordiv](args = (%floordiv, -3))

Model:
  ==> L['x'].size()[0]: 7
  ==> s77: 7

Assertions:
  ==> L['x'].size()[0] == s77

Target Expressions:
  ==> 2 <= L['x'].size()[0]

Failed Source Expressions:
  ==> (s77 // 2) // -3    is -1
      compiled as s77 // -6, which is -2

dump.json: diverges: blocks (0/0), at step 0 of 1; skipped 2 claims (2: a jagged size)

This is a compiler bug, not an error in your program. \
To keep `blocks` out of the compiler: @torch.compiler.disable, in place of its torch.compile
"""
    )


def test_all_lists_what_does_not_bear_on_the_failure():
    assert "  ==> L['y'].size()[0] == 3\n" in report(BLOCKS, "--all").stdout


def test_a_dropped_guard_is_blamed_only_if_it_would_have_helped():
    helpful = report(BLOCKS | {"dropped_guards": ["s77 % 2 == 0"]}).stdout
    assert "The guard L['x'].size()[0] % 2 == 0 would have rejected this input" in helpful
    assert "compiler bug" in report(BLOCKS | {"dropped_guards": ["s77 > 0"]}).stdout


def test_a_good_graph_gets_one_line_with_its_caveats():
    content = dump([("int(n / 1)", "n")], assume=["n > 1"], skipped=[{"reason": "r", "count": 1}])
    assert report(content).stdout == (
        "-: valid: graph, 1 step proved; not for integers beyond 2**53 that become floats; "
        "assuming n > 1; skipped 1 claim (1: r)\n"
    )


def test_shared_subterms_are_named_not_written_out():
    content = json.loads((CASES / "shared_subterms.json").read_text())
    content["steps"] = [{"expr": content["defs"][-1]["name"], "compiled": "0"}]
    text = report(content, "--all").stdout
    assert "\nWhere:\n" in text and len(text) < 10000


def test_control_characters_do_not_reach_the_terminal():
    evil = "a\x1b[2J\x9b\n\r\x07b"
    frame = {"file": evil, "line": 1, "function": evil, "code": evil}
    step = {"expr": evil, "compiled": "1", "node": evil, "stage": evil, "stack": [frame, frame]}
    content = dump([step], inputs=[{"source": evil}], graph={"name": evil, "id": evil})
    for done in (report(content), report(dump([(evil, "1")])), run(evil)):
        text = done.stdout + done.stderr
        assert text and not set(text) & set("\x1b\x9b\r\x07") and "\nb" not in text


def test_only_source_files_are_quoted(tmp_path):
    (tmp_path / "secret.txt").write_text("password\n")
    stack = [{"file": str(tmp_path / "secret.txt"), "line": 1}]
    assert "password" not in report(dump([{"expr": "0", "compiled": "1", "stack": stack}])).stdout


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run(
        [TV_CHECK, *arguments], stdout=theirs, stderr=theirs, env=environment | variables
    )
    text = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_and_progress_are_for_terminals():
    paths = [CASES / "bits.json", CASES / "split.json"]
    assert "\x1b[32mvalid\x1b[0m" in on_a_terminal(*paths)
    assert "checked 0 of 2 dumps" in on_a_terminal(*paths)
    assert "\x1b" not in on_a_terminal(*paths, NO_COLOR="1")
    piped = run(*paths)
    assert "\x1b" not in piped.stdout and piped.stderr == ""


def test_a_condition_that_export_does_not_check_is_not_blamed_on_the_user():
    step = {"expr": "n > 1", "compiled": "True", "stage": "export"}
    text = report(dump([step], dropped_guards=["2 <= n"])).stdout
    assert "torch.export traced this program as if 2 <= n" in text and "dropped" not in text
