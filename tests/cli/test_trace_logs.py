"""`tv-check import`, on logs as people pass them on. The PyTorch suite has real ones."""

import gzip
import hashlib
import json
import random

import pytest
from running import load, results, run
from test_files import SCHEMA

GUARDS = """
TREE_GUARD_MANAGER:
+- RootGuardManager
| +- GuardManager: source=L['größe'], accessed_by=FrameLocalsGuardAccessor(key='größe')
| | +- TENSOR_MATCH: check_tensor(L['größe'], Tensor, DispatchKeySet(CPU, AutogradCPU), \
torch.float32, device=None, requires_grad=False, size=[None, 8], stride=[8, 1])
+- LAMBDA_GUARD: {}  # if n % 4:  # odel.py:7 in f (_dynamo/tensor.py:1 in evaluate_expr)

Guard latency = 1 us"""
SIZE = "L['größe'].size()[0]"


def record(kind, fields, payload=None, pid=7, **context):
    header = {kind: fields, **context}
    if payload is not None:
        header["has_payload"] = hashlib.md5(payload.encode()).hexdigest()
    lines = [] if payload is None else payload.split("\n")
    return "\n\t".join([f"V0101 00:00:00.0 {pid} a.py:1] {json.dumps(header)}", *lines]) + "\n"


def log(guard=f"({SIZE} % 4) != 0", start=1e15, **context):
    context = {"frame_id": 0, "frame_compile_id": 0, "attempt": 0, **context}
    return [
        record("str", ["/home/model.py", 0], pid=context.get("pid", 7)),
        record("dynamo_start", {"stack": [{"line": 5, "name": "f", "filename": 0}]}, **context),
        record("create_symbol", {"symbol": "s1", "val": "9", "source": SIZE}, **context),
        record("dynamo_cpp_guards_str", {}, GUARDS.format(guard), **context),
        record("compilation_metrics", {"start_time_us": start, "duration_us": 5}, **context),
    ]


def imported(folder, content):
    (folder / "a.log").write_bytes(content if isinstance(content, bytes) else content.encode())
    done = run("import", "a.log", "-o", "out", cwd=folder)
    return done, [load(path) for path in sorted(folder.glob("out/*/*.json"))]


TEXT = "".join(log())
FORMS = {
    "gzip": gzip.compress(TEXT.encode()),
    "crlf": TEXT.replace("\n", "\r\n"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "no last newline": TEXT.rstrip(),
    "trailing blanks removed": TEXT.replace("\t\n", "\n") + "\n\n",
    "a launcher's prefix": TEXT.replace("V0101", "[rank0]:V0101"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_dump(tmp_path, form):
    _, clean = imported(tmp_path, TEXT)
    done, dumps = imported(tmp_path, FORMS[form])
    assert (done.returncode, done.stderr, dumps) == (0, "", clean)


def test_the_dump(tmp_path):
    _, (dump,) = imported(tmp_path, TEXT)
    SCHEMA.validate(dump)
    assert dump["graph"] == {"name": "f", "id": "0/0", "file": "/home/model.py", "line": 5}
    assert dump["guards"][-1]["expr"] == "s1 % 4 != 0"
    assert dump["guards"][-1]["stack"][0]["file"] == "/home/model.py"
    assert results(tmp_path / "out")[0]["verdict"] == "unknown"


def test_a_guard_that_cannot_be_read_is_not_taken_as_true(tmp_path):
    _, (dump,) = imported(tmp_path, "".join(log(f"{SIZE} @ 4")))
    assert "cannot be read" in dump["gaps"][-1]["why"]
    assert run("cover", tmp_path / "out", "--range", "größe.size(0)=2..9").returncode == 3


def test_joined_and_interleaved_processes(tmp_path):
    mixed = (x for pair in zip(log(pid=1), log(pid=2), strict=True) for x in pair)
    _, dumps = imported(tmp_path, "".join([*mixed, *log(pid=2, start=2e15, rank=3)]))
    assert len({each["compile"]["process"] for each in dumps}) == len(dumps) == 3


def test_gzip_that_is_cut_short(tmp_path):
    done, dumps = imported(tmp_path, gzip.compress(TEXT.encode())[:-6])
    assert done.returncode == 0 and "cut short" in done.stderr and len(dumps) == 1


def test_a_stray_line_is_named(tmp_path):
    done, dumps = imported(tmp_path, "Epoch 1\n" + TEXT)
    assert "a.log:1: warning" in done.stderr and len(dumps) == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no line of it is a record"),
        (TEXT.encode("utf-16"), "in UTF-8"),
        ('{"format": "tv-dump"}', "no line of it is a record"),
        (TEXT[: TEXT.index("+- LAMBDA")], "no graph of torch.compile was finished"),
    ],
)
def test_refusals(tmp_path, content, words):
    done, _ = imported(tmp_path, content)
    assert done.returncode == 2 and words in done.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", [(), ("explain",), ("repro",), ("accept",), ("report",)])
def test_other_commands_point_to_import(tmp_path, command):
    (tmp_path / "a.log").write_text(TEXT)
    done = run(*command, "a.log", cwd=tmp_path)
    assert done.returncode == 2 and "tv-check import" in done.stderr + done.stdout


def test_damage_anywhere_gives_dumps_that_open(tmp_path):
    chance = random.Random(0)
    for index in range(150):
        content = bytearray(TEXT.encode())
        for _ in range(3):
            at = chance.randrange(len(content))
            content[at : at + chance.randrange(9)] = chance.choice([b"", b"(", b"'", b"]", b"\xff"])
        (tmp_path / f"{index}.log").write_bytes(content.replace(b" 7 ", b" %d " % index))
    run("import", *tmp_path.glob("*.log"), "-o", tmp_path / "out", errors="replace")
    verdicts = [each["verdict"] for each in results(tmp_path / "out")]
    assert len(verdicts) > 50 and "error" not in verdicts
