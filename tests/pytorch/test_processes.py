"""Interrupted runs leave nothing behind, and concurrent ones share a dump folder."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from tvcheck.dump import storage
from tvcheck.runner import checker

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and O_TMPFILE")

# Cases of Fermat's last theorem, which keep the checker busy for minutes.
HARD_DUMP = {
    "format": "tv-dump",
    "version": 1,
    "inputs": [{"symbol": name, "hint": 2, "min": 1} for name in "abc"],
    "guards": [],
    "steps": [
        {"expr": f"a**3 + (b + {shift})**3 == c**3", "compiled": "False"} for shift in range(200)
    ],
}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def living_members(group):
    members = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, its_group = path.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        if int(its_group) == group and state != "Z":
            members.append(path.parent.name)
    return members


def start(run, code, **variables):
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(code)],
        env={**os.environ, **variables},
        cwd=run.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@linux_only
def test_ctrl_c_and_sigkill_end_the_checker(run):
    (run.folder / "hard").write_text(json.dumps(HARD_DUMP))
    slow, pids = run.folder / "slow", run.folder / "pids"
    slow.write_text(
        f"#!/bin/sh\necho $$ >> pids\nexec '{checker.find_program()}' --timeout 600 hard"
    )
    slow.chmod(0o755)
    pids.touch()
    code = """
        import signal, torch

        signal.signal(signal.SIGINT, signal.default_int_handler)
        compiled = torch.compile(lambda x: x[1:] + 1, dynamic=True, backend="eager")
        try:
            compiled(torch.ones(4))
        except KeyboardInterrupt:
            print("interrupted", flush=True)
        compiled(torch.ones(4))
        """
    with start(run, code, TV_CHECK_BIN=str(slow)) as program:
        try:
            # The second check shows that the interrupted graph was not kept.
            for index, number in enumerate((signal.SIGINT, signal.SIGKILL)):
                group = int(wait_for(lambda at=index: pids.read_text().split()[at:])[0])
                wait_for(lambda group=group: len(living_members(group)) == 2)  # with its worker
                program.send_signal(number)
                wait_for(lambda group=group: not living_members(group), 20)
        finally:
            program.kill()
        assert program.stdout.read() == "interrupted\n"
    assert run.verdicts() == ["valid", "valid"]


@linux_only
def test_process_killed_while_it_writes_leaves_no_file(run):
    try:
        os.close(os.open(run.folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no unnamed files")
    done = run.script(
        """
        import pathlib, resource, signal
        from tvcheck.dump import storage

        storage.write(b"{}", pathlib.Path("dumps"), "whole")
        # The kernel ends the process in mid-write, with no chance to clean up.
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        storage.write(b" " * 5000, pathlib.Path("dumps"), "half")
        """
    )
    assert done.returncode == -signal.SIGXFSZ
    assert [path.name for path in run.folder.glob("dumps/*/*")] == ["0000-whole.json"]


def test_dump_is_written_where_files_must_have_names(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    path = storage.write(b"{}", tmp_path, "a/b c")
    assert list(tmp_path.glob("*/*")) == [path]
    assert path.read_bytes() == b"{}"


def test_ranks_threads_and_forked_loaders_share_a_folder(run):
    code = """
        import multiprocessing, torch
        from concurrent.futures import ThreadPoolExecutor

        def repeat(count):
            function = eval(f"lambda x: x.repeat({count})")
            x = torch.ones(5)
            torch._dynamo.mark_dynamic(x, 0)  # `dynamic=True` is not thread-safe in PyTorch 2.8
            return len(torch.compile(function, backend="eager")(x))

        class Lengths(torch.utils.data.Dataset):
            __len__ = lambda self: 2
            __getitem__ = lambda self, index: repeat(index + 20)

        with ThreadPoolExecutor(4) as threads:
            print(*threads.map(repeat, range(10, 14)))
        fork = multiprocessing.get_context("fork")
        loader = torch.utils.data.DataLoader(Lengths(), num_workers=2, multiprocessing_context=fork)
        print(*map(int, loader))
        """
    for rank in [start(run, code, RANK=str(rank)) for rank in range(2)]:
        output, errors = rank.communicate()
        assert output == "50 55 60 65\n100 105\n", errors
        lines = sorted(line for line in errors.splitlines() if "tv-check" in line)
        assert lines == ["tv-check: 1 graph: 1 valid"] * 2 + ["tv-check: 4 graphs: 4 valid"]
    assert run.verdicts() == ["valid"] * 12
    assert sorted(run.folder.glob("dumps/*/*")) == sorted(run.paths())
    folders = {path.parent.name for path in run.paths()}
    assert sorted(name.rpartition("-")[2] for name in folders) == ["rank0"] * 3 + ["rank1"] * 3
    # Each dump has the steps of its own graph, and of no other thread's.
    counts = [
        [count for count in (10, 11, 12, 13, 20, 21) if f'"{count} * s77"' in path.read_text()]
        for path in run.paths()
    ]
    assert sorted(counts) == [[count] for count in (10, 11, 12, 13, 20, 21) for _ in range(2)]
