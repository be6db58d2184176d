"""A compile that fails keeps its exception, gains a note, and leaves a dump that replays."""

import linecache
import logging
import re
import traceback

import failing_programs as programs
import pytest
import torch
from reproducing import made, run_script, tv_check, unvalidated

# Whose error it is, the operator, and what else the note must say.
CASES = {
    "lowering_crash": ("compiler", "aten.sin", "To keep `secret_block` out of the compiler: @"),
    "backward_crash": ("compiler", "aten.cos", "stage: backward"),
    "custom_backend_crash": ("compiler", "torch.sin", "in `secret_block`"),
    "wrong_shapes": ("program", "linear", "refuses arguments"),
    "unsupported_python": ("compiler", None, "drop fullgraph=True"),
    "unsupported_operator": ("compiler", "torch.equal", "cannot put this in a graph"),
    "program_raises": ("program", None, "its own code raises"),
    "branch_on_tensor": ("program", "operator.gt", "torch.cond"),
    "guard_on_data": ("program", "operator.gt", "u0 > 5 is False for u0 = 3, and True for u0 = 6"),
    "guard_that_always_holds": ("compiler", "operator.eq", "% 2 == 0 always holds"),
    "specialised_size": ("program", "operator.add", "== 8 is False for L['x'].size()[0] = 2"),
    "range_too_wide": ("program", "operator.gt", "> 5 is False for L['x'].size()[0] = 4"),
    "range_wide_enough": ("compiler", "operator.eq", "% 2 == 0 always holds"),
    "export_range": ("program", None, "% 4 == 0 is False for L['x'].size()[0] = 2"),
    "strict_export_range": ("program", None, "% 4 == 0 is False for"),
    "export_on_data": ("program", None, "u0 > 2 is False for u0 = 0, and True for u0 = 3"),
    "export_branch": ("program", None, "u0 == 1 is False for u0 = 0"),
    "export_equal_sizes": ("program", "aten.add", "is False for"),
    "loop_on_data": ("program", "item", "u0 is 1 for u0 = 1, and 0 for u0 = 0"),
    "crash_in_a_subgraph": ("compiler", "aten.sin", "in `block`"),
}
FAIL_ON_MADE_UP_INPUTS = ("wrong_shapes", "guard_on_data")
OUTSIDE_THE_GRAPH = ("custom_backend_crash", "unsupported_python", "program_raises")


def failure_of(case):
    torch._dynamo.reset()
    try:
        case()
    except Exception as error:
        return error
    pytest.fail("it compiled")


def as_seen(error):
    # Some versions quote the process's whole stack, which differs between any two calls.
    message = re.sub(r"(?s)Framework stack:.*User stack:", "", str(error))
    frames = traceback.extract_tb(error.__traceback__)
    return type(error), message, [(frame.filename, frame.lineno) for frame in frames]


@pytest.mark.parametrize("name", CASES)
def test_note_dump_and_script(run, uncached, name):
    case, (culprit, operator, phrase) = getattr(programs, name), CASES[name]
    with programs.planted(case):
        error = failure_of(case)
        with unvalidated():
            plain = failure_of(case)
        assert as_seen(error) == as_seen(plain)

        (note,) = error.__notes__
        file, line = re.match(r"(.*?):(\d+): note: ", note).groups()
        assert linecache.getline(file, int(line)).endswith("# here\n")
        assert f"looks like the {culprit}'s error: " in note
        assert phrase in note
        assert operator is None or re.search(rf"node: .*\n  operator: \S*{operator}", note)
        assert len(note.splitlines()) <= 8
        assert run.warnings() == []

        path, dump = run.paths()[-1], run.dumps()[-1]
        assert "steps" in dump["incomplete"]
        assert run.verdicts()[-1] == "unknown"
        assert tv_check("diagnose", path).stdout == note + "\n"

        shared = made("reduce", path, run.folder / "shared.json", "--redact")
        assert not re.search("secret|failing_programs|planted|# here", shared.read_text())
        for source in (path, shared):
            done = tv_check("repro", source, "-o", run.folder / "repro.py")
            status, output = run_script(run.folder / "repro.py")
            assert ("may not show it" in done.stderr) == (name in OUTSIDE_THE_GRAPH)
            assert status == (0 if name in OUTSIDE_THE_GRAPH else 1), output
            assert ("eager: runs" in output) == (name not in FAIL_ON_MADE_UP_INPUTS), output


def test_dump_has_metadata_and_no_values(run, uncached):
    with programs.planted(programs.lowering_crash):
        failure_of(programs.lowering_crash)
    (x,) = (n for n in run.dumps()[0]["program"]["nodes"] if n.get("source") == "L['secret_x']")
    wanted = {"sizes": [4, 6], "strides": [6, 1], "dtype": "float64", "device": "cpu"}
    assert (wanted | {"requires_grad": True}).items() <= x.items()
    assert "31337" not in run.paths()[0].read_text().replace(str(run.folder), "")
    reduced = made("reduce", run.paths()[0], run.folder / "reduced.json").read_text()
    assert "secret_x" in reduced and "secret_bias" not in reduced


def test_suggested_line_gets_the_program_going(run, monkeypatch):
    monkeypatch.setattr(programs, "secret_block", torch.compiler.disable(programs.secret_block))
    programs.custom_backend_crash()
    run.assert_proved()


def test_operator_that_refuses_only_symbols(run):
    def kernel(x):
        if not isinstance(x.size(0), int):
            raise RuntimeError("no symbolic sizes here")
        return torch.empty_like(x)

    with torch.library._scoped_library("prims", "FRAGMENT") as library:
        library.define("constant_sizes_only(Tensor x) -> Tensor")
        library.impl("constant_sizes_only", kernel, "Meta")
        compiled = programs.fullgraph(
            lambda x: torch.ops.prims.constant_sizes_only(x), dynamic=True
        )
        (note,) = failure_of(lambda: compiled(torch.ones(3))).__notes__
    assert "compiler's error: the operator takes these same sizes as constants" in note


def test_graph_break_is_no_failure(run):
    def f(x):
        for _ in range(2):
            x = x + 1 if x.sum() > 0 else x - 1
        return x

    assert torch.equal(torch.compile(f, backend="eager")(torch.ones(3)), f(torch.ones(3)))
    assert [dump for dump in run.dumps() if "failure" in dump] == []
    assert run.warnings() == []


def test_suppressed_error_is_logged_with_its_note(run, monkeypatch):
    log = logging.handlers.BufferingHandler(capacity=100)
    monkeypatch.setattr(logging.getLogger("torch._dynamo.convert_frame"), "handlers", [log])
    with torch._dynamo.config.patch(suppress_errors=True):
        programs.custom_backend_crash()
    assert "note: compiling failed in `secret_block`" in logging.Formatter().format(log.buffer[0])


def test_record_mode_only_dumps(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK", "record")
    assert not hasattr(failure_of(programs.wrong_shapes), "__notes__")
    assert run.dumps()[0]["failure"]["kind"] == "operator"


def test_missing_checker_leaves_the_exception_alone(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK_BIN", str(run.folder / "absent"))
    assert isinstance(failure_of(programs.wrong_shapes), torch._dynamo.exc.TorchRuntimeError)
    (warning,) = run.warnings()
    assert "absent" in warning


def test_warning_appears_once_across_recompiles(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK", "warn")
    compiled = torch.compile(lambda x: x * (x.size(0) // 2 // -3), dynamic=True, backend="eager")
    for dtype in (torch.float32, torch.float64):
        compiled(torch.ones(12, dtype=dtype))
    assert run.verdicts() == ["diverges"] * 2
    (warning,) = run.warnings()
    assert re.search(rf"{__file__}:\d+", warning) and "operator.floordiv" in warning


def note_of(function, *args, **options):
    return failure_of(lambda: torch.compile(function, **options)(*args)).__notes__[0]


def test_the_static_operand_that_fixes_a_marked_size_is_named(run):
    arguments = programs.marked(8), torch.ones(8), torch.ones(8)
    note = note_of(lambda x, y, w: x * w.exp() + y.sum(), *arguments, backend="eager")
    assert "this static size: L['w'].size()[0]\n" in note and "program's error" in note
    shared = made("reduce", run.paths()[-1], run.folder / "shared.json", "--redact")
    assert "L['w']" not in shared.read_text()


def test_a_check_in_one_branch_is_not_the_programs_error(run):
    def short(x):
        torch._check(x.size(0) <= 8)
        return x + 1

    def function(p, x):
        return torch.cond(p, short, lambda y: y - 1, (x,))

    x = programs.marked(4, min=2, max=100)
    note = note_of(function, torch.tensor(False), x, backend="eager", fullgraph=True)
    assert "compiler's error: only one path" in note


def test_a_guard_from_the_disk_cache_is_not_the_programs_error(run):
    def another_program(x):
        return x.sin() * 7 if x.size(0) > 10 else x

    def function(x):
        return x.sin() * 7

    torch.compile(another_program)(programs.marked(20, min=11, max=100))
    note = note_of(function, programs.marked(20, min=2, max=100))
    assert "compiler's error: this guard came with a graph from the disk cache" in note


def test_a_backends_guard_is_not_the_programs_error(run):
    def by_size(module, inputs):
        module.meta["is_large"] = bool(inputs[0] > 50)
        return module

    note = note_of(lambda x: x + 1, programs.marked(20, min=2, max=100), backend=by_size)
    assert "compiler's error" in note and "only the backend needs more" in note
