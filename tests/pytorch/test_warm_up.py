"""After `warm_up`, no request in the ranges compiles; where that cannot be had, it says why."""

import itertools
import json
import os
import pty
import random
import subprocess
import sys
import threading

import pytest
import torch
import tvcheck


def compiled(function, **options):
    return torch.compile(function, backend="eager", **options)


def on_vectors(function):
    return lambda n: function(torch.ones(n))


def assert_nothing_compiles(call, **ranges):
    values = [range(r[0], r[1] + 1) if isinstance(r, tuple) else r for r in ranges.values()]
    points = list(itertools.product(*values))
    with torch.compiler.set_stance("fail_on_recompile"):
        for point in random.Random(0).sample(points, min(len(points), 1500)):
            call(**dict(zip(ranges, point, strict=True)))


def assert_warms(call, **ranges):
    result = tvcheck.warm_up(call, **ranges)
    assert result.covered, str(result)
    assert_nothing_compiles(call, **ranges)
    torch._dynamo.reset()
    for sizes in json.loads(json.dumps(result)):
        call(**sizes)
    assert_nothing_compiles(call, **ranges)
    return result


def follows(result):
    return {(each.input, each.follows) for each in result.observed}


def rare(x):
    if x.size(0) % 997 == 613:
        return x - 1
    return x + 1


def test_a_branch_on_a_rare_remainder(run):
    result = assert_warms(on_vectors(compiled(rare)), n=(1, 1500))
    assert {"n": 613} in result and len(result) == 3
    assert set(run.verdicts()) == {"valid"} and run.warnings() == []


def test_a_range_too_large_to_try(run):
    @compiled
    def late(x):
        return x + 1 if x.size(0) * x.size(1) > 10**9 else x - 1

    def call(rows, columns):
        late(torch.ones(1).expand(rows, columns).to("meta"))

    result = tvcheck.warm_up(call, rows=(2, 10**6), columns=(2, 10**6))
    assert result.covered and sum(each["rows"] * each["columns"] > 10**9 for each in result) == 1


def test_the_pieces_after_graph_breaks(run):
    @compiled
    def pieces(x):
        y = torch.cat([x, x, x[:1]])
        torch._dynamo.graph_break()
        if y.size(0) > 201:
            y = y * 2
            torch._dynamo.graph_break()
            return y + 1 if y.size(0) % 64 == 3 else y - 1
        return y * 3

    result = assert_warms(on_vectors(pieces), n=(2, 300))
    assert ("y.size(0)", "2 * n + 1") in follows(result)
    assert "pieces, from line" in str(result)


def test_a_number_of_steps_that_is_one_of_the_sizes(run):
    @compiled
    def step(tokens, cache):
        cache = torch.cat([cache, tokens])
        return cache.flip(0) if cache.size(0) == 77 else cache

    def call(length, steps):
        cache = step(torch.ones(length), torch.ones(0))
        for _ in range(steps):
            cache = step(torch.ones(1), cache)

    result = assert_warms(call, length=(2, 40), steps=(2, 40))
    assert ("cache.size(0)", "length + (k) - 2") in follows(result)


@pytest.mark.parametrize(
    ("prepare", "relation"),
    [
        (lambda n: -(-n // 16) * 16, "16 * ((n + 15) // 16)"),
        (lambda n: n // 4 + 2, "n // 4 + 2"),
        (lambda n: 3 * n * n, "3 * (n * n)"),
    ],
)
def test_sizes_that_uncompiled_code_computes(run, prepare, relation):
    function = compiled(lambda x: x - 1 if x.size(0) == prepare(333) else x + 1)
    result = assert_warms(lambda n: function(torch.ones(1).expand(prepare(n))), n=(2, 400))
    assert ("x.size(0)", relation) in follows(result)


def test_a_branch_in_uncompiled_code(run):
    short, long = compiled(rare), compiled(lambda x: x * 2 if x.size(0) > 120 else x + 2)
    result = assert_warms(lambda n: (short if n < 100 else long)(torch.ones(n)), n=(2, 700))
    assert "reached by only some calls" in " ".join(str(result).split())


def test_a_flag_that_follows_a_size(run):
    function = compiled(lambda x, alone: x + 1 if alone else x.mean(0))
    assert_warms(lambda b, n: function(torch.ones(b, n), b == 1), b=(1, 4), n=(2, 300))


def test_state_that_a_call_leaves_for_the_next(run):
    kept = {}
    function = compiled(lambda x, buffer: x + 1 if buffer is None else x + buffer)

    def call(n):
        x = torch.ones(n)
        function(x, kept.pop(n, None))
        kept.clear()
        kept[n] = x + 1

    assert tvcheck.warm_up(call, n=(2, 50)).covered
    with torch.compiler.set_stance("fail_on_recompile"):
        for n in range(2, 51):
            call(n), call(n)


def test_a_graph_for_each_value_gets_buckets(run):
    def looped(x):
        for _ in range(x.size(0).bit_length()):
            x = x + 1
        return x

    call = on_vectors(compiled(looped))
    result = tvcheck.warm_up(call, n=(2, 1024))
    assert (result.verdict, result.graphs) == ("stopped", 2)
    assert result.line == f"{__file__}:{looped.__code__.co_firstlineno + 1}"
    assert "bit_length" in run.warnings()[-1] and result.buckets["n"][-1] == 1024
    torch._dynamo.reset()
    assert_warms(call, **result.buckets)


def test_few_values_get_a_graph_each(run):
    result = assert_warms(on_vectors(compiled(rare, dynamic=False)), n=(3, 7))
    assert sorted(each["n"] for each in result) == [3, 4, 5, 6, 7]


def test_many_remainders_get_a_multiple(run):
    def pyramid(x):
        for _ in range(4):
            if x.size(0) % 2:
                x = torch.nn.functional.pad(x, (0, 0, 0, 1))
            if x.size(1) % 2:
                x = torch.nn.functional.pad(x, (0, 1))
            x = x[::2, ::2] + 1
        return x

    function = compiled(pyramid)

    def call(height, width):
        function(torch.ones(height, width))

    result = tvcheck.warm_up(call, height=(64, 256), width=(64, 256))
    assert result.verdict == "stopped" and result.graphs <= 3
    assert result.multiples == {"height": 16, "width": 16}
    torch._dynamo.reset()
    assert_warms(call, height=range(64, 257, 16), width=range(64, 257, 16))


def test_it_stops_before_the_recompile_limit(run):
    def stairs(x):
        return x + sum(1 for bound in range(10, 100, 10) if x.size(0) > bound)

    with torch._dynamo.config.patch(recompile_limit=4, fail_on_recompile_limit_hit=True):
        result = tvcheck.warm_up(on_vectors(compiled(stairs)), n=(2, 200))
    assert (result.verdict, result.graphs) == ("stopped", 4)
    assert "recompile limit of 4" in str(result) and len(result.buckets["n"]) <= 4


def test_a_size_from_data_is_not_called_proved(run):
    @compiled
    def chosen(x):
        kept = x[x > 0]
        return kept * 2

    result = tvcheck.warm_up(lambda n: chosen(torch.randn(n)), n=(40, 400))
    assert result.verdict == "unproved" and None in dict(follows(result)).values()
    assert "Not proved" in run.warnings()[-1]


def test_a_call_on_another_thread(run):
    function = compiled(rare)

    def call(n):
        thread = threading.Thread(target=function, args=(torch.ones(n),))
        thread.start()
        thread.join()

    assert {"n": 613} in tvcheck.warm_up(call, n=(2, 700))


def test_a_call_that_compiles_nothing(run):
    result = tvcheck.warm_up(on_vectors(rare), n=(2, 9))
    assert (result.verdict, result) == ("undecided", [])
    assert "entered no compiled graph" in run.warnings()[-1]


def test_a_call_that_raises(run):
    def profiler(*_):
        pass

    sys.setprofile(profiler)
    try:
        with pytest.raises(ZeroDivisionError) as raised:
            tvcheck.warm_up(lambda n: 1 / (n - 1), n=(1, 9))
        assert sys.getprofile() is profiler
    finally:
        sys.setprofile(None)
    assert raised.value.__notes__ == ["tv-check: warm_up made this call with n=1"]


@pytest.mark.parametrize(
    "sizes", [{}, {"n": (9, 2)}, {"n": (1, 2, 3)}, {"n": (1.5, 3)}, {"n": []}, {"n": (-1, 2)}]
)
def test_ranges_that_make_no_sense(sizes):
    with pytest.raises((TypeError, ValueError), match=r"^(n[= ]|warm_up takes)"):
        tvcheck.warm_up(pytest.fail, **sizes)


WITHOUT_CHECKING = """
import sys, torch, tvcheck
from tvcheck.patching import activation

@torch.compile(backend="eager")
def function(x):
    return x - 1 if x.size(0) % 97 == 50 else x + 1

def call(n):
    function(torch.ones(n))

call(7), call(9)  # before anything is recorded
first, second = tvcheck.warm_up(call, n=(2, 40)), tvcheck.warm_up(call, n=(2, 200))
assert first.covered and second.covered and second == [*first, {"n": 50}], (first, second)
assert not activation.is_active() and sys.getprofile() is None
with torch.compiler.set_stance("fail_on_recompile"):
    for n in range(2, 201):
        call(n)
"""


def test_without_tv_check_on_a_terminal(tmp_path):
    (tmp_path / "script.py").write_text(WITHOUT_CHECKING)
    (tmp_path / "temporary").mkdir()
    environment = {**os.environ, "TV_CHECK": "", "TMPDIR": str(tmp_path / "temporary")}
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=environment, stderr=terminal, timeout=600
    )
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    assert done.returncode == 0, shown
    assert "tv-check: warm-up call 4: n=50 ... 1 new graph, " in shown and "warning" not in shown
    assert not list(tmp_path.rglob("*.json"))
