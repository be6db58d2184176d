"""`diff` on real misses of the on-disk cache, and on real ranks."""

import socket
import subprocess
import sys
import textwrap

import torch
import torch._functorch.config
from analysing import answer, command

SCALE, OFFSET = "L['scale'].size()[0]", "L['offset'].size()[0]"


def affine(scale, offset):
    return scale.view(2, 2).sum() + offset


def record(run, monkeypatch, name, function, *arguments, **options):
    torch._dynamo.reset()
    monkeypatch.setenv("TV_CHECK_DIR", str(run.folder / name))
    torch.compile(function, **options)(*arguments)
    return run.folder / name


def verdicts(*runs):
    status, result = answer("diff", *runs)
    found = [pair["verdict"] for pair in result["pairs"]]
    assert status == (set(found) != {"identical"})
    return found


def weakly_marked(size):
    tensor = torch.ones(size)
    torch._dynamo.maybe_mark_dynamic(tensor, 0)
    return tensor


@torch._functorch.config.patch(enable_autograd_cache=False)
def test_an_over_marked_input_misses_the_cache(run, monkeypatch):
    cold = record(run, monkeypatch, "cold", affine, torch.ones(4), weakly_marked(7))
    warm = record(run, monkeypatch, "warm", affine, torch.ones(4), weakly_marked(9))
    over = record(run, monkeypatch, "over", affine, weakly_marked(4), weakly_marked(7))

    status, result = answer("diff", cold, warm)
    assert status == 0
    assert [each["hit"] for each in result["pairs"][0]["b"]["caches"]] == [True]

    status, result = answer("diff", cold, over)
    (pair,) = result["pairs"]
    assert (status, pair["verdict"]) == (1, "same_up_to_symbol_names")
    (before,), (after,) = pair["a"]["caches"], pair["b"]["caches"]
    assert not after["hit"] and after["key"] != before["key"]
    assert pair["renamed"] == [{"source": OFFSET, "a": "s98", "b": "s99"}]
    (marked,) = pair["over_marked"]
    assert (marked["source"], marked["mark"]) == (SCALE, "maybe_mark_dynamic")
    assert (marked["symbol"], marked["collides_with"]) == ("s98", OFFSET)
    assert "view(2, 2)" in marked["origin"]["code"]


def test_the_other_differences(run, monkeypatch):
    def of(name, function, argument, **options):
        return record(run, monkeypatch, name, function, argument, backend="eager", **options)

    def rows(x):
        return x.view(x.size(0), -1) * 2

    def checked(x):
        return x.view(x.size(0), -1) * (2 if x.size(0) < 50 else 3)

    static, dynamic = of("a", rows, torch.ones(4)), of("b", rows, torch.ones(4), dynamic=True)
    assert verdicts(dynamic, of("c", rows, torch.ones(9), dynamic=True)) == ["identical"]
    assert verdicts(static, dynamic) == ["other_dynamic_dimensions"]
    assert verdicts(static, of("d", rows, torch.ones(5))) == ["other_guards"]
    assert verdicts(static, of("e", rows, torch.ones(4).double())) == ["different_graph"]
    assert verdicts(dynamic, of("f", checked, torch.ones(4), dynamic=True)) == ["other_guards"]
    assert verdicts(dynamic, of("g", checked, torch.ones(60), dynamic=True)) == ["different_graph"]


PROFILED = """
    import torch

    @torch.compile(backend="aot_eager")
    def affine(scale, offset):
        return sum(scale[i] for i in range(scale.size(0))) + offset

    for size in (2, 3):
        offset = torch.ones(7)
        torch._dynamo.mark_dynamic(offset, 0)
        affine(torch.ones(size), offset)
"""


def test_over_marking_by_the_profile_of_an_earlier_run(run):
    for name in ("first", "second"):
        done = run.script(
            PROFILED,
            TV_CHECK_DIR=name,
            TORCH_COMPILE_JOB_ID="profiled",
            TORCHINDUCTOR_CACHE_DIR=str(run.folder / "cache"),
        )
        assert done.returncode == 0, done.stderr
    runs = run.folder / "first", run.folder / "second"
    assert verdicts(*runs) == ["same_up_to_symbol_names", "identical"]
    text = " ".join(command("diff", *runs).stdout.split())
    assert f"Over-marked: {SCALE} is dynamic in B, from the profile of an earlier run" in text
    assert f"it takes s98, which {OFFSET} would have had" in text


RANKS = """
    import torch
    import torch.distributed as dist

    @torch.compile(backend="eager")
    def same(x):
        return x * 2

    @torch.compile(backend="eager")
    def ragged(x):
        return x.sum()

    dist.init_process_group("gloo")
    same(torch.ones(4))
    batch = torch.ones(8)
    if dist.get_rank() == 1:
        torch._dynamo.mark_dynamic(batch, 0)
    dist.all_reduce(ragged(batch))
    dist.destroy_process_group()
"""


def test_two_ranks_under_torchrun(run, monkeypatch):
    script = run.folder / "train.py"
    script.write_text(textwrap.dedent(RANKS))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    address = ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    done = subprocess.run([*torchrun, *address, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    dumps = run.folder / "dumps"
    ranks = [next(dumps.glob(f"*-rank{rank}")) for rank in (0, 1)]
    assert verdicts(*ranks) == verdicts(dumps) == ["identical", "other_dynamic_dimensions"]
    assert "L['x'].size()[0] is dynamic in B, by mark_dynamic" in command("diff", dumps).stdout
    assert verdicts(dumps, dumps) == ["identical"] * 4
