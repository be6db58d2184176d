"""Arguments, exit codes, and the worker processes."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from running import CASES, ROOT, TV_CHECK, check, dump, report, results, run

VALID, DIVERGES = CASES / "split.json", CASES / "size_one.json"
# True, but beyond any solver: no cube is a sum of two.
FERMAT = dump(
    [(f"a ** {k} + b ** {k} == c ** {k}", "False") for k in range(3, 12)],
    ["a > 0 and b > 0 and c > 0"],
    "a b c",
)


@pytest.fixture
def hard(tmp_path):
    path = tmp_path / "hard.json"
    path.write_text(json.dumps(FERMAT))
    return path


def test_help_and_version():
    assert re.fullmatch(r"tv-check \d+\.\d+\.\d+\n", run("--version").stdout)
    done = run("--help")
    assert done.returncode == 0 and done.stdout.startswith("usage: tv-check [options] DUMP")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a dump"),
        (["--jsn", VALID], "unknown option --jsn"),
        (["--timeout", "soon", VALID], "--timeout takes a positive number of seconds, not 'soon'"),
        (["-j0", VALID], "--jobs takes a positive whole number"),
        ([VALID, "--timeout"], "--timeout needs a value"),
        (["--json=1", VALID], "--json takes no value"),
        (["--", "--json"], "--json: error: cannot read it: No such file"),
        ([ROOT / "include"], "there are no dumps"),
    ],
)
def test_bad_usage(arguments, message):
    done = run(*arguments)
    assert done.returncode == 2 and message in done.stderr


def test_the_worst_exit_code_wins_and_every_dump_is_checked(tmp_path):
    unknown = tmp_path / "unknown.json"
    unknown.write_text(json.dumps(dump(incomplete=["steps"])))
    assert run(VALID, unknown).returncode == 3
    assert run(unknown, DIVERGES, VALID).returncode == 1
    assert run(DIVERGES, "missing.json", unknown).returncode == 2
    verdicts = [r["verdict"] for r in results(DIVERGES, "missing.json", unknown, VALID)]
    assert verdicts == ["diverges", "error", "unknown", "valid"]


def test_a_folder_is_walked_in_natural_order(tmp_path):
    names = ["a run/2.json", "a run/10.json", "b.json", "запуск/1.json"]
    for name in [*names, "a run/notes.txt", "a run/3.json.77-0.tmp"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(VALID, tmp_path / name)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [r["file"] for r in results("-j", "3", ".", cwd=tmp_path)] == [f"./{n}" for n in names]


@pytest.mark.parametrize(
    "name", ["L['x'].size()[0]", "x.size(0)", "x.shape[0]", "x.size()[0]", "s77"]
)
def test_assume_takes_short_names(name):
    (result,) = results("--assume", f"{name} > 1; {name} % 2 == 0", CASES / "nested_floordiv.json")
    assert result["verdict"] == "valid" and "L['x'].size()[0] % 2 == 0" in result["report"]


def test_an_assumption_applies_where_its_names_do_and_must_apply_somewhere():
    assert [r["verdict"] for r in results("--assume", "n > 1", DIVERGES, VALID)] == ["valid"] * 2
    done = run("--assume", "y.size(0) > 1", VALID)
    assert done.returncode == 2 and "fits no dump" in done.stderr
    assert "column 4: expected a value" in run("--assume", "n >", DIVERGES).stderr


def test_a_timeout_is_unknown(hard):
    (result,) = results("--timeout", "0.2", hard)
    assert result["verdict"] == "unknown" and result["undecided"] == list(range(9))
    assert "time ran out" in result["report"]


def start_and_find_worker(*arguments):
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        [TV_CHECK, "--json", *arguments],
        stdout=pipe,
        stderr=pipe,
        text=True,
        # A shell's background job ignores SIGINT, and its children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while True:
        assert process.poll() is None
        for worker in children.read_text().split():
            if len(os.listdir(f"/proc/{worker}/task")) > 2:  # Z3's timer has started
                return process, int(worker)
        time.sleep(0.005)


def test_the_timeout_holds_when_a_worker_does_not_answer(hard):
    process, worker = start_and_find_worker("--timeout", "3", hard)
    os.kill(worker, signal.SIGSTOP)
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 3 and json.loads(output)["steps"] == 9


def test_the_timeout_holds_before_an_analysis_has_any_answer(tmp_path):
    sources = [f"L['x{i}'].size()[0]" for i in range(30_000)]
    for value in (4, 5):
        inputs = [{"source": each, "hint": value} for each in sources]
        fields = {"inputs": inputs, "guards": [f"{each} == {value}" for each in sources]}
        graph = {"name": "f", "id": f"0/{value - 4}", "file": "model.py", "line": 1}
        content = {"format": "tv-dump", "version": 1, "graph": graph, "steps": [], **fields}
        (tmp_path / f"{value}.json").write_text(json.dumps(content))
    command = [TV_CHECK, "explain", "--timeout", "1", tmp_path]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    os.kill(worker_that_has_begun(process), signal.SIGSTOP)
    output, errors = process.communicate(timeout=120)
    # On a busy machine, the worker may have had its first answer out by then.
    assert (process.returncode, bool(output), "time ran out" in errors) in [
        (2, False, True),
        (0, True, False),
    ]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["--assume", "n > 1"], 3),
        (["accept"], 2),
        (["diagnose"], 3),
        (["explain"], 2),
        (["diff"], 2),
        (["cover", "--range", "n=1..9"], 2),
        (["plan", "--range", "n=1..9"], 2),
        (["report"], 2),
        (["next-call"], 2),
    ],
    ids=lambda each: each[0] if isinstance(each, list) else "",
)
def test_a_timeout_that_is_given_holds_while_a_dump_is_read(tmp_path, command, status):
    os.mkfifo(tmp_path / "endless.json")
    done = run(*command, "--timeout", "0.01", "endless.json", cwd=tmp_path)
    assert done.returncode == status and "time ran out" in done.stdout + done.stderr
    assert os.listdir(tmp_path) == ["endless.json"]


def worker_that_has_begun(process):
    while True:
        assert process.poll() is None
        for children in Path(f"/proc/{process.pid}/task").glob("*/children"):
            for worker in children.read_text().split():
                if "wchar: 0" not in Path(f"/proc/{worker}/io").read_text().splitlines():
                    return int(worker)
        time.sleep(0.002)


def test_a_crashed_worker_is_said_and_the_others_go_on(hard):
    process, worker = start_and_find_worker("-j1", "--timeout", "100", hard, VALID)
    os.kill(worker, signal.SIGKILL)
    output, errors = process.communicate(timeout=120)
    assert [json.loads(line)["verdict"] for line in output.splitlines()] == ["unknown", "valid"]
    assert "the checker ended early (Killed)" in errors


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_ending_the_command_ends_its_workers(hard, ending):
    process, _ = start_and_find_worker("--timeout", "900", "--step-timeout", "900", hard)
    process.send_signal(ending)
    output, _ = process.communicate(timeout=120)  # a living worker would hold the pipes open
    assert (process.returncode, output) == (-ending, "")


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run([TV_CHECK, VALID], stdout=full, stderr=subprocess.PIPE).returncode == 2
        )


def test_stats_say_how_steps_were_settled():
    steps = [("n", "n"), ("n + n", "2 * n"), ("n + n", "2 * n"), ("n", "0"), ("n", "1")]
    assert (
        "steps: 0 undecided, 1 identical, 1 repeated, 1 algebra, 1 refuted, 1 unexamined;"
        in report(dump(steps), "--stats").stdout
    )
    assert check(dump(steps[:3]), "--stats", "--no-algebra")["stats"]["sent_to_z3"] == 1


def test_another_solver_agrees_on_the_emitted_obligations(tmp_path):
    names = ["split_flipped.json", "bits.json"]
    run("--emit-smt2", tmp_path / "new folder", *(CASES / name for name in names))
    answers = {
        path.name: subprocess.run(["cvc5", path], capture_output=True, text=True).stdout.strip()
        for path in (tmp_path / "new folder").iterdir()
    }
    assert answers.pop("0-split_flipped-step4.smt2") == "sat"
    assert list(answers.values()) == ["unsat"] * 10
