"""What a folder of dumps may hold beside them, and where output may go."""

import json
import os
import shutil

import pytest
from running import CASES, ROOT, dump, results, run

WRONG = CASES / "round_tens.json"
RUN = ROOT / "tests" / "dumps" / "runs" / "recompiles"
WRITERS = [("reduce", WRONG), ("repro", WRONG), ("report", RUN)]


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: command[0])
def test_output_goes_through_a_link_and_keeps_the_mode(tmp_path, command):
    target, link = tmp_path / "target", tmp_path / "link"
    run(*command, "-o", target)
    written = target.read_text()
    target.write_text(written + "\n")
    target.chmod(0o640)
    link.symlink_to("target")
    assert run(*command, "-o", link).returncode == 0
    assert link.is_symlink() and target.read_text() == written
    assert target.stat().st_mode & 0o777 == 0o640
    assert run(*command, "-o", "/dev/stdout").stdout.startswith(written)


def test_repro_leaves_a_users_script_alone(tmp_path):
    script = tmp_path / "train.py"
    script.write_text("import torch\n")
    done = run("repro", WRONG, "-o", script)
    assert done.returncode == 2 and "did not write it" in done.stderr
    assert script.read_text() == "import torch\n"


def test_a_linked_subfolder_is_checked_once(tmp_path):
    for name in ("run", "elsewhere"):
        (tmp_path / name).mkdir()
    shutil.copy(WRONG, tmp_path / "elsewhere")
    for name, target in {"a": "../elsewhere", "b": "../elsewhere", "loop": "."}.items():
        (tmp_path / "run" / name).symlink_to(target)
    assert [each["verdict"] for each in results(tmp_path / "run")] == ["diverges"]


@pytest.mark.parametrize(
    "command",
    [
        ("--json",),
        ("explain", "--json"),
        ("cover", "--json", "--range", "x.size(0)=2..99"),
        ("diff", "--json", RUN),
    ],
    ids=lambda command: command[0],
)
def test_strangers_in_a_folder_change_nothing(tmp_path, command):
    def answer():
        done = run(*command, tmp_path)
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        return done.returncode, [each | {"seconds": 0, "stats": 0} for each in lines]

    shutil.copytree(RUN, tmp_path, dirs_exist_ok=True)
    before = answer()
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "config.json").write_text('{"hidden_size": 8}')
    assert answer() == before and before[0] != 2
    assert run(*command, tmp_path).stderr.count("is left out") == 2


def test_a_copy_of_a_dump_is_no_recompile(tmp_path):
    shutil.copytree(RUN, tmp_path, dirs_exist_ok=True)
    before = run("explain", tmp_path).stdout
    last = max(tmp_path.rglob("*.json*"))
    shutil.copy(last, last.with_name("copy of " + last.name))
    assert run("explain", tmp_path).stdout == before


def test_a_users_path_that_is_not_utf_8(tmp_path):
    frame = {"file": os.fsdecode(b"caf\xe9.py"), "line": 3}
    content = dump([{"expr": "n", "compiled": "n + 1", "stack": [frame]}])
    (tmp_path / os.fsdecode(b"caf\xe9.json")).write_text(json.dumps(content))
    (result,) = results(tmp_path)
    assert (result["verdict"], result["finding"]["line"]) == ("diverges", 3)


def test_emit_smt2_names_the_real_error(tmp_path):
    run(WRONG, "--emit-smt2", tmp_path)
    for path in tmp_path.rglob("*.smt2"):
        path.unlink()
        path.symlink_to("/dev/full")
    assert "No space left on device" in run(WRONG, "--emit-smt2", tmp_path).stderr


def test_bidirectional_controls_do_not_reach_the_terminal():
    frame = {"file": "a\u202e.py", "line": 1, "code": "x = '\u2066'"}
    content = dump([{"expr": "n", "compiled": "n + 1", "stack": [frame]}])
    assert run("-", input=json.dumps(content)).stdout.isascii()
