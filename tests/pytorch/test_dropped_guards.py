"""With `guard_filter_fn`, steps are checked against the guards that are left."""

import pytest
import torch

SIZE = "L['x'].size()[0]"


def without(*guard_types):
    def keep(guards):
        return [guard.guard_type not in guard_types for guard in guards]

    return {"dynamic": True, "options": {"guard_filter_fn": keep}}


def long_or_short(x):
    return x.flip(0) if x.size(0) > 16 else x


def test_needed_guard_is_blamed(run):
    compiled = torch.compile(long_or_short, **without("SHAPE_ENV"))
    _, result = run.refute(compiled, torch.ones(20))
    assert result["model"][SIZE] <= 16
    dump = run.dumps()[0]
    assert not any(SIZE in guard["expr"] for guard in dump["guards"])
    assert any(SIZE in guard["expr"] for guard in dump["dropped_guards"])
    assert "dropped" in result["report"]


def test_filter_that_keeps_shape_guards_changes_nothing(run):
    torch.compile(long_or_short, **without("GLOBAL_STATE"))(torch.ones(20))
    run.assert_proved()
    assert "dropped_guards" not in run.dumps()[0]


@pytest.mark.parametrize(
    "size", ["x.size(0)", "x.shape[0]", "x.shape[-1]", "x.size()[0]", SIZE, "s77"]
)
def test_callers_promise_takes_the_guards_place(run, monkeypatch, size):
    monkeypatch.setenv("TV_CHECK_ASSUME", f"{size} > 16; another.size(0) == 3")
    torch.compile(long_or_short, **without("SHAPE_ENV"))(torch.ones(20))
    run.assert_proved()
    assert [each["expr"] for each in run.dumps()[0]["assume"]] == [f"{SIZE} > 16"]


def test_promise_that_is_too_weak(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK_ASSUME", "x.size(0) > 10; 3 +")
    _, result = run.refute(torch.compile(long_or_short, **without("SHAPE_ENV")), torch.ones(20))
    assert 10 < result["model"][SIZE] <= 16
    assert "`3 +` is not an expression" in run.warnings()[0]


def test_all_guards_dropped_as_in_serving(run, monkeypatch):
    layer = torch.nn.Linear(8, 4).requires_grad_(False)

    def serve(x, n):
        return layer(x)[:, :n]

    dropped = "SHAPE_ENV", "TENSOR_MATCH", "TYPE_MATCH"
    monkeypatch.setenv("TV_CHECK_ASSUME", "x.size(0) >= 2; n == 3")
    step, _ = run.refute(torch.compile(serve, **without(*dropped)), torch.ones(5, 8), 3)
    assert step["stage"] == "dynamo"

    torch._dynamo.reset()
    monkeypatch.setenv("TV_CHECK_ASSUME", "x.size(0) >= 2; n == 3; x.size(1) == 8")
    torch.compile(serve, **without(*dropped))(torch.ones(5, 8), 3)
    assert run.verdicts() == ["diverges", "valid"]
    dump = run.dumps()[-1]
    assert "L['x'].stride()[1] == 1" in [each["expr"] for each in dump["assume"]]
    assert any("parameter" in each["reason"] for each in dump["skipped"])
