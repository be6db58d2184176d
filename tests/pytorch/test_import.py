"""Dumps that are imported from a TORCH_TRACE log say what those recorded in the same run say."""

import json
import re
import subprocess

import pytest
from compile_run import CompileRun, path_with_triton
from tvcheck.runner import checker

JOB = """
    import torch

    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.linear = torch.nn.Linear(8, 8)

        def forward(self, x, factor, shifts):
            y = self.linear(x)
            if x.size(0) % 4 == 0:
                y = y.cos()
            return y[: max(x.size(0) // 2, 3)] * factor + (1 if shifts else 0)

    def broken(x, scale):
        y = x.sin()
        print(end="")
        return y[1:] * scale

    @torch.compile(dynamic=False, backend="eager")
    def limited(x):
        return x + 1

    model = torch.compile(Model())
    for size, factor, shifts in (4, 2, False), (8, 2, False), (9, 3, False), (9, 3, True):
        model(torch.ones(size, 8), factor, shifts).sum().backward()
    compiled = torch.compile(broken, dynamic=True, backend="aot_eager")
    for x in torch.ones(6, 5), torch.ones(6, 5).double(), torch.ones(6), torch.ones(1, 5):
        compiled(x, 0.5)
    for size in range(2, 12):
        limited(torch.ones(size))
"""


def tv_check(*arguments):
    done = subprocess.run([checker.find_program(), *arguments], capture_output=True, text=True)
    assert done.returncode != 2, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines() if "--json" in arguments]


def traced(folder, source, **variables):
    """The folders of the recorded dumps and of the imported ones."""
    recorded, log, imported = (folder / name for name in ("recorded", "log", "imported"))
    done = CompileRun(folder, []).script(
        source, TV_CHECK="record", TV_CHECK_DIR=str(recorded), TORCH_TRACE=str(log), **variables
    )
    assert done.returncode == 0, done.stderr
    tv_check("import", log, "-o", imported)
    return recorded, imported


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The job with cold caches, and with warm ones."""
    cache = str(tmp_path_factory.mktemp("cache"))
    folder = tmp_path_factory.mktemp("job")
    for name in ("cold", "warm"):
        for made in traced(folder, JOB, TORCHINDUCTOR_CACHE_DIR=cache):
            made.rename(folder / f"{name}-{made.name}")
        (folder / "log").rename(folder / f"{name}-log")
    return folder


def both(runs, start, *command):
    return [tv_check(*command, "--json", runs / f"{start}-{x}") for x in ("recorded", "imported")]


@pytest.mark.parametrize("start", ["cold", "warm"])
def test_same_graphs_guards_and_kernel_proofs(runs, start):
    recorded, imported = both(runs, start, "--timeout=120")
    assert [(x["graph"], x.get("accesses")) for x in imported] == [
        (x["graph"], x.get("accesses")) for x in recorded
    ]
    assert sum(x.get("accesses", 0) for x in imported) > 20
    for each in imported:
        assert each["verdict"] == "unknown" and not each.get("undecided_in_code")
        assert "not recorded: the compiler's claims" in each["report"]
    (diff,) = tv_check("diff", "--json", runs / f"{start}-recorded", runs / f"{start}-imported")
    graphs = diff["pairs"]
    assert {(x["verdict"], x["compared_by"]) for x in graphs} == {("identical", "guards")}


@pytest.mark.parametrize("start", ["cold", "warm"])
def test_same_compile_records(runs, start):
    def records(name):
        paths = sorted((runs / f"{start}-{name}").glob("*/*.json"))
        return [json.loads(path.read_text())["compile"] for path in paths]

    def caches(record):
        return {tuple(each.values()) for each in record.get("caches", ())}

    for recorded, imported in zip(records("recorded"), records("imported"), strict=True):
        assert caches(imported) >= caches(recorded)  # A log has the lookups inside a hit too.
        for field in ("dynamism", "title", "called_by", "constants", "backward"):
            assert imported.get(field) == recorded.get(field), field
        assert imported.get("break", {}).get("reason") == recorded.get("break", {}).get("reason")
        assert imported["start"] == pytest.approx(recorded["start"], abs=imported["seconds"] + 5)


def test_same_causes_of_recompiles(runs):
    def causes(answer):
        return sorted(
            (function["function"], cause["cause"], cause["recompiles"])
            for function in answer["functions"]
            for cause in function["causes"]
        )

    (recorded,), (imported,) = both(runs, "cold", "explain")
    assert causes(imported) == causes(recorded) and len(causes(imported)) >= 8


def without_lines(answer):
    """A log has no nodes for guards, and no lines for Inductor's."""
    if isinstance(answer, dict):
        return {
            x: without_lines(y) for x, y in answer.items() if x not in ("origin", "node", "code")
        }
    return list(map(without_lines, answer)) if isinstance(answer, list) else answer


@pytest.mark.parametrize("command", ["cover", "plan"])
def test_same_coverage(runs, command):
    recorded, imported = both(
        runs, "cold", command, "--function=forward", "--range=x.size(0)=1..5000"
    )
    assert without_lines(imported) == without_lines(recorded)


def test_cold_and_warm_logs_compare_and_make_a_page(runs):
    (diff,) = tv_check("diff", "--json", runs / "cold-imported", runs / "warm-imported")
    assert {x["compared_by"] for x in diff["pairs"]} == {"fingerprint"}
    assert "different_graph" not in {x["verdict"] for x in diff["pairs"]}
    tv_check("report", runs / "cold-imported", "-o", runs / "page.html")
    assert "a branch in user code" in (runs / "page.html").read_text()


def test_a_log_that_is_cut_anywhere_gives_whole_graphs_only(runs, tmp_path):
    def graphs(folder):
        dumps = (json.loads(path.read_text()) for path in sorted(folder.glob("*/*.json")))
        return [(each["graph"], each["guards"], each.get("code")) for each in dumps]

    (log,), whole = (runs / "cold-log").iterdir(), graphs(runs / "cold-imported")
    content = log.read_bytes()
    in_guards = [found.start() for found in re.finditer(rb"\t\+- LAMBDA_GUARD", content)]
    for end in in_guards[::3] + list(range(len(content) // 4, len(content), len(content) // 9)):
        (tmp_path / "cut.log").write_bytes(content[:end])
        command = [checker.find_program(), "import", "cut.log", "-o", str(end)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        found = graphs(tmp_path / str(end))
        assert found and found == whole[: len(found)]
        assert done.returncode == 0 and ("cut short" in done.stderr or end not in in_guards)


def test_fault_in_a_triton_kernel_is_found_from_the_log(tmp_path):
    source = """
        import triton_on_cpu, torch
        from torch._inductor.codegen.triton import TritonKernel

        write = TritonKernel.codegen_kernel
        TritonKernel.codegen_kernel = lambda *given: write(*given).replace("< xnumel", "<= xnumel")
        torch.compile(lambda x: x.cos() + 1, dynamic=True)(torch.ones(1024))
    """
    cache = str(tmp_path / "cache")
    folders = traced(tmp_path, source, PYTHONPATH=path_with_triton(), TORCHINDUCTOR_CACHE_DIR=cache)
    (recorded,), (imported,) = (tv_check("--json", each) for each in folders)
    assert imported["verdict"] == "diverges" and imported["code"] == recorded["code"]
    assert imported["finding"]["line"] == recorded["finding"]["line"] == 7


def test_each_rank_gets_a_folder(tmp_path):
    source = """
        import os, torch

        def work(rank):
            store = "file://" + os.path.abspath("store")
            torch.distributed.init_process_group("gloo", store, rank=rank, world_size=2)
            torch.compile(lambda x: x[1:], backend="eager")(torch.ones(4 + rank))

        if __name__ == "__main__":
            torch.multiprocessing.spawn(work, nprocs=2)
    """
    _, imported = traced(tmp_path, source, GLOO_SOCKET_IFNAME="lo", RANK=None)
    assert sorted(path.name[-5:] for path in imported.iterdir()) == ["rank0", "rank1"]
    (diff,) = tv_check("diff", "--json", imported)
    assert [x["verdict"] for x in diff["pairs"]] == ["other_guards"]
