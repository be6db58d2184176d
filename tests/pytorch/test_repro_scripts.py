"""The scripts of `tv-check repro` show the faults that this PyTorch really has."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from compile_run import quick_and_full
from reproducing import made, run_script, tv_check
from test_known_faults import FAULTS
from tvcheck import TranslationValidationError

CASES = Path(__file__).parents[1] / "dumps" / "cases"
DIVERGING = [
    line.split(".json")[0]
    for line in (CASES / "expected.tsv").read_text().splitlines()
    if "\tdiverges\t" in line
]
IN_EVERY_PYTORCH = ("nested_floordiv", "negative_modulus", "float_reassociation", "round_tens")


def assert_shows(dump, folder):
    status, output = run_script(made("repro", dump, folder / "repro.py"))
    assert status == 1 and "eager and compiled disagree" in output, output


@pytest.mark.parametrize(
    "name", quick_and_full(FAULTS, ["nested_division_branch", "storage_offset", "power_of_two"])
)
def test_fault_of_a_real_program(run, monkeypatch, uncached, name):
    function, make_arguments, traced, _ = FAULTS[name]
    try:
        torch.compile(function, dynamic=True)(*make_arguments(traced))
    except TranslationValidationError:
        pass
    else:  # This version has it right.
        assert tv_check("repro", run.paths()[-1]).returncode == 3
        return
    dump = run.paths()[-1]
    assert_shows(dump, run.folder)
    needs_graph = ["--keep-graph"] if run.results()[-1]["stage"] != "dynamo" else []
    shared = made("reduce", dump, run.folder / "shared.json", "--redact", *needs_graph)
    assert Path(__file__).parent.name + "/" not in shared.read_text()
    assert_shows(shared, run.folder)
    if name == "power_of_two":  # With no loop index in it, the expression alone is enough.
        assert_shows(made("reduce", dump, shared), run.folder)


@pytest.mark.parametrize("name", quick_and_full(DIVERGING, [*IN_EVERY_PYTORCH[1:], "size_one"]))
def test_written_dump(tmp_path, name):
    done = tv_check("repro", CASES / f"{name}.json", "-o", tmp_path / "repro.py")
    if done.returncode == 3:
        assert "cannot build a program that shows it: " in done.stderr
        assert name not in IN_EVERY_PYTORCH
        return
    status, output = run_script(tmp_path / "repro.py")
    # The others are faults of one version, or of none.
    wanted = {"fraction": (0, 1), "padding_range": (0, 1)}.get(
        name, (int(name in IN_EVERY_PYTORCH),)
    )
    assert status in wanted, output
    assert f"eager and compiled {'disagree' if status else 'agree'}" in output


def test_dropped_guard(run):
    options = {"guard_filter_fn": lambda guards: [False] * len(guards)}
    compiled = torch.compile(
        lambda x: x + 1 if x.size(0) > 5 else x - 1, dynamic=True, backend="eager", options=options
    )
    run.refute(compiled, torch.ones(8))
    assert_shows(run.paths()[-1], run.folder)


def test_exported_size_one(run):
    class Model(torch.nn.Module):
        def forward(self, x):
            return x - 1 if x.size(0) == 1 else x + 1

    shapes = ({0: torch.export.Dim("n", min=2)},)
    run.refute(lambda: torch.export.export(Model(), (torch.ones(4),), dynamic_shapes=shapes))
    assert_shows(run.paths()[-1], run.folder)


def test_script_needs_pytorch_alone(tmp_path):
    script = made("repro", CASES / "nested_floordiv.json", tmp_path / "repro.py")
    assert "tvcheck" not in script.read_text()
    environment = {"TORCH_DEVICE_BACKEND_AUTOLOAD": "0", "PATH": "/usr/bin:/bin"}
    environment["TORCHINDUCTOR_CACHE_DIR"] = str(tmp_path)
    done = subprocess.run(
        [sys.executable, "-I", script], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1, done.stderr
    assert "failing input: eager -1, compiled -2" in done.stdout


def test_backend_is_known_under_distributed_data_parallel(run):
    source = """
        import os, torch
        store = "file://" + os.path.abspath("store")
        torch.distributed.init_process_group("gloo", init_method=store, rank=0, world_size=1)

        class Model(torch.nn.Linear):
            def forward(self, x):
                return (x @ self.weight).view(7)

        parallel = torch.nn.parallel.DistributedDataParallel(Model(3, 3))
        torch.compile(parallel, backend="aot_eager")(torch.ones(4, 3))
    """
    assert run.script(source, GLOO_SOCKET_IFNAME="lo").returncode == 1
    failed = next(path for path in run.paths() if '"failure"' in path.read_text())
    script = made("repro", failed, run.folder / "repro.py").read_text()
    assert 'backend = "aot_eager"' in script and "not one of PyTorch's" not in script
