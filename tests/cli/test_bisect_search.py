"""The search, on shell jobs that answer PyTorch's switches. tests/pytorch uses PyTorch itself."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from running import ROOT, TV_CHECK, run

# Fails under Inductor once lowering number $1 is applied. With $2, it lists that many as the
# adapter does.
LOWERING = """
[ "$TORCH_BISECT_BACKEND" = inductor ] || exit 0
[ "$TORCH_BISECT_SUBSYSTEM" = lowerings ] || exit 1
for i in $(seq 0 $((${2:-0} - 1))); do printf '%d\\top%d\\tm.py:3\\n' $i $i
done >> "$TV_CHECK_BISECT_LOG"
[ "$TORCH_BISECT_MAX" -lt "$1" ]
"""
SWITCH = """
[ "$TORCH_BISECT_BACKEND" = inductor ] || exit 0
file=$TORCHINDUCTOR_CACHE_DIR/bisect/inductor/${TORCH_BISECT_SUBSYSTEM}_config.txt
grep -qs layout_optimization=False "$file"
"""


def bisect(job, *arguments, options=(), **more):
    done = run("bisect", "--json", *options, "--", "sh", "-c", job, "sh", *arguments, **more)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("listed", [0, 3, 200])
@pytest.mark.parametrize("culprit", [0, 1, 2])
def test_finds_the_first_bad_application(culprit, listed):
    culprit = culprit if listed == 3 else [0, 37, 199][culprit]
    status, found = bisect(LOWERING, culprit, listed)
    assert (status, found["subsystem"], found["application"]) == (0, "lowerings", culprit)
    assert found["name"] == (f"op{culprit}" if listed else None)
    assert found["runs"] <= 35


@pytest.mark.parametrize(
    ("job", "backend", "subsystem"),
    [
        ('[ -n "$TORCHDYNAMO_DISABLE" ]', "eager", None),
        ('[ "$TORCH_BISECT_BACKEND" = eager ]', "aot_eager", None),
        ('[ "$TORCH_BISECT_BACKEND" != inductor ] || kill -SEGV $$', "inductor", None),
        (SWITCH, "inductor", "inductor_layout_optimization"),
    ],
)
def test_finds_a_backend_or_a_switch(job, backend, subsystem):
    status, found = bisect(job)
    assert (status, found["backend"], found["subsystem"]) == (0, backend, subsystem)


@pytest.mark.parametrize(
    ("job", "status", "verdict"),
    [
        ("true", 3, "always passes"),
        ("false", 3, "always fails"),
        ('[ -n "$TORCH_BISECT_BACKEND" ]', 0, "own backend"),
        ('[ "$TORCHINDUCTOR_FX_GRAPH_CACHE$TORCHINDUCTOR_AUTOGRAD_CACHE" = 00 ]', 0, "caches"),
    ],
)
def test_jobs_with_no_culprit_in_the_compiler(job, status, verdict):
    code, found = bisect(job)
    assert (code, found["status"]) == (status, verdict)


@pytest.mark.parametrize("pattern", ["01", "10", "001", "110", "0001", "1110", "0011", "00101"])
def test_flaky_job(tmp_path, pattern):
    job = "echo >> n; exit $(echo $1 | cut -c $(($(wc -l < n) % ${#1} + 1)))"
    status, found = bisect(job, pattern, cwd=tmp_path)
    assert (status, found["status"]) == (3, "flaky")


def test_hang_counts_as_failing():
    job = '[ "$TORCH_BISECT_BACKEND" = eager ] || sleep 600'
    assert bisect(job, options=("--timeout=1", "--confirm=1"))[1]["backend"] == "aot_eager"


def test_words_for_people():
    done = run("bisect", "--", "sh", "-c", LOWERING, "sh", 2, 5)
    assert "lowerings. Its first bad application is number 2: op2, at m.py:3\n" in done.stdout
    assert "run 1: backend eager: passes\n" in done.stderr
    done = run("bisect", "--", "sh", "-c", "printf 'no such \\033[0m module\\n'; exit 1")
    assert "always fails" in done.stdout and "no such \\x1b[0m module" in done.stderr


def test_bad_usage(tmp_path):
    for arguments, words in [
        (["--", tmp_path / "absent"], "cannot run"),
        (["python", "job.py"], "give -- and then a command"),
        (["good"], "no bisection is under way"),
    ]:
        done = run("bisect", *arguments, cwd=tmp_path)
        assert done.returncode == 2 and words in done.stderr


def test_interruption_ends_the_job_and_cleans_up(tmp_path):
    (tmp_path / "tmp").mkdir()
    job = ["sh", "-c", "echo $$ > next; mv next pid; exec sleep 600"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen(
        [TV_CHECK, "bisect", "--", *job], cwd=tmp_path, env=environment
    ) as search:
        while not (tmp_path / "pid").exists() and search.poll() is None:
            time.sleep(0.01)
        search.terminate()
    assert search.returncode == -signal.SIGTERM
    assert list((tmp_path / "tmp").iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("job", "words"),
    [(LOWERING, "number 5: op5"), (SWITCH, "layout_optimization=False")],
    ids=["lowering", "switch"],
)
def test_by_hand(tmp_path, job, words):
    folder = tmp_path / "it's $(a) folder"
    folder.mkdir()
    lines = run("bisect", "start", cwd=folder).stdout
    assert "under way" in run("bisect", "start", cwd=folder).stderr
    while lines.startswith("# run"):
        assert run("bisect", "status", cwd=folder).stdout == lines  # as after an interruption
        elsewhere = {"env": {"PATH": os.environ["PATH"], "TMPDIR": str(tmp_path)}, "cwd": tmp_path}
        failed = subprocess.run(["sh", "-c", lines + job, "sh", "5", "9"], **elsewhere).returncode
        lines = run("bisect", "bad" if failed else "good", cwd=folder).stdout
    assert words in lines
    assert run("bisect", "good", cwd=folder).returncode == 2
    assert "unset TORCH_BISECT_BACKEND" in run("bisect", "end", cwd=folder).stdout
    assert list(folder.iterdir()) == []


def test_stored_state(tmp_path):
    state = shutil.copytree(ROOT / "tests" / "dumps" / "formats" / "bisect-1", tmp_path / "state")
    assert "with decomposition up to number 0" in run("bisect", "--state", state, "status").stdout
    text = (state / "state.json").read_text()
    for damaged, words in [
        (text[:100], "state.json"),
        (text.replace('"version": 1', '"version": 2'), "newer tv-check"),
        (text.replace('"eager"', '"other"'), "its runs are not those"),
    ]:
        (state / "state.json").write_text(damaged)
        done = run("bisect", "--state", state, "good")
        assert done.returncode == 2 and words in done.stderr
        assert (state / "state.json").read_text() == damaged
