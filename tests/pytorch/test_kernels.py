"""The generated code is read as it runs, proved where it is right, and refuted where it is not."""

import json
import math
import subprocess
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from compile_run import path_with_triton, printed_objects
from reproducing import unvalidated
from test_comparison_faults import FAULTS, are_alike, outcome
from tvcheck.runner import checker

TARGETS = ("cpp", "triton")


def tv_check(*arguments):
    done = subprocess.run([checker.find_program(), *map(str, arguments)], capture_output=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("target", TARGETS)
def test_planted_faults_are_refuted_before_they_run(tmp_path, target):
    plants = printed_objects("planted_code.py", tmp_path, target)
    assert len(plants) >= 14
    for plant in plants:
        is_far_off = "strict" in plant
        seen = plant["strict" if is_far_off else "raise"]
        (result,) = tv_check("--json", "--timeout", 120, seen["dump"])
        fault = result.get("far_off" if is_far_off else "code", {})
        assert seen["is_planted"] and fault.get("kind") in plant["kinds"], (plant["name"], result)
        assert "planted_code.py:" in seen["stopped"]
        line = json.loads(Path(seen["dump"]).read_text())["code"][0]["text"].split("\n")[
            fault["line"] - 1
        ]
        assert line.strip()[:200] in seen["stopped"]
        if is_far_off:
            assert not plant["raise"]["stopped"] and result["verdict"] == "unknown"
            (bounded,) = tv_check("--json", "--assume", fault["unless"], seen["dump"])
            assert bounded["verdict"] == "valid"


@pytest.mark.parametrize("target", TARGETS)
def test_the_addresses_that_are_read_are_those_that_are_touched(tmp_path, target):
    runs = printed_objects("touched.py", tmp_path, target)
    assert len(runs) == 3
    for run in runs:
        accesses = tv_check("addresses", run["dump"])
        read = {(x["kind"], x["extent"], element) for x in accesses for element in x["elements"]}
        assert len(accesses) > 20 and read == set(map(tuple, run["touched"]))


def shifts():
    def function(x):
        torch._check(x.size(0) <= 20)
        torch._check(x.size(1) <= 20)
        return x * (2 ** x.size(0) * 2 ** x.size(1))

    return function, [torch.ones(16, 17)]


def tenths():
    return lambda x, t: x + math.floor(t.item() * 10), [
        torch.zeros(2),
        torch.tensor([0.7]).double().round(decimals=1),
    ]


REAL_FAULTS = {
    "restriding": (FAULTS["restriding"][0], False, "view"),
    "crop": (FAULTS["crop"][0], False, "unwritten"),
    "split_loop": (FAULTS["split_loop"][0], False, "unwritten"),
    "shifts": (shifts, True, "overflow"),
    "narrowed_float": (tenths, False, "narrowing"),
}


@pytest.mark.usefixtures("data_dependent", "uncached")
@pytest.mark.parametrize("name", REAL_FAULTS)
def test_real_faults_are_refuted_with_no_comparison(run, monkeypatch, name):
    make, is_dynamic, kind = REAL_FAULTS[name]
    function, arguments = make()
    monkeypatch.setenv("TV_CHECK_COMPARE", "0")
    with unvalidated():
        compiled = outcome(torch.compile(function, dynamic=is_dynamic), arguments)
    if compiled is None or are_alike(compiled, function(*arguments)):
        pytest.skip("this PyTorch does not have the fault")
    torch._dynamo.reset()
    result = run.refute_code(torch.compile(function, dynamic=is_dynamic), *arguments)
    assert result["code"]["kind"] == kind and "Model:" in result["report"]


def test_a_store_past_its_buffer_is_stopped_before_it_corrupts_the_heap(run):
    def function(x):
        smooth = F.gelu(x)
        return F.pad(smooth, (0, 0, 0, 0, 0, 58)) @ F.pad(smooth.permute(3, 2, 1, 0), (0, 0, 0, 58))

    x = torch.randn(1, 8, 66, 66).contiguous(memory_format=torch.channels_last)
    result = run.refute_code(torch.compile(function), x)
    assert result["code"]["kind"] == "store" and result["code"]["value"] >= result["code"]["limit"]


def test_a_product_that_triton_computes_in_32_bits(run):
    done = run.script(
        """
        import triton_on_cpu, torch, tvcheck

        def function(x):
            return torch.arange(6) * torch.tensor([700_000_000]) + x

        with tvcheck.validate("warn", compare="0"):
            print(torch.equal(torch.compile(function)(torch.zeros(1).long()), function(0)))
        """,
        PYTHONPATH=path_with_triton(),
    )
    (result,) = run.results()
    assert result["verdict"] == ("valid" if done.stdout.strip() == "True" else "diverges")
    assert result.get("code", {"kind": "overflow"})["kind"] == "overflow"


def test_a_package_that_derives_a_size_through_a_float(run, monkeypatch):
    class Fold(torch.nn.Module):
        def forward(self, x):
            return x.view(-1, 49).sum(1)

    def package():
        rows = torch.export.Dim("rows", min=2, max=64)
        exported = torch.export.export(Fold(), (torch.ones(245),), dynamic_shapes=({0: 49 * rows},))
        return torch._inductor.aoti_compile_and_package(exported)

    monkeypatch.setenv("TV_CHECK_COMPARE", "0")
    monkeypatch.setenv("TV_CHECK", "warn")
    packaged = torch._inductor.aoti_load_package(package())
    is_right = all(len(packaged(torch.ones(49 * n))) == n for n in range(2, 65))
    assert run.verdicts()[-1] == ("valid" if is_right else "diverges")


def test_a_warm_cache_gives_the_same_code_and_verdict(run):
    def function(x):
        return F.pad(x, (1, 2)).softmax(1) * 3

    for _ in range(2):
        torch._dynamo.reset()
        torch.compile(function, dynamic=True)(
            torch.randn(7, 23, requires_grad=True)
        ).sum().backward()
    cold, warm = (
        [m for dump in run.dumps()[i::1] for m in dump.get("code", ())]
        for i in (0, len(run.dumps()) // 2)
    )
    assert [each["stage"] for each in warm] == ["inductor", "backward"] and cold == warm * 2
    run.assert_proved()


def uninitialised(x):
    result = x.new_empty(x.size(0) + 1, x.size(1))
    result[1:] = x.sin()
    result[0] = 0
    return result


def wrapping_hash(x):
    return ((x * 99).int() * 1103515245 + 12345).long() % 7


def looping(x):
    return (
        torch.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y.cos()), (torch.tensor(0), x))[1]
        + 1
    )


@pytest.mark.parametrize("options", [{}, {"cpp_wrapper": True}], ids=["python", "cpp"])
def test_what_only_looks_like_a_fault_is_left_alone(run, options):
    def function(x):
        window = x.as_strided((7, 4), (21, 1))  # It has rows of the storage that `x` lacks.
        return uninitialised(x), wrapping_hash(x), looping(x), window * 2, x.sort(1)[0].exp()

    x = torch.randn(12, 21)[:5]
    torch.testing.assert_close(
        torch.compile(function, dynamic=True, options=options)(x), function(x)
    )
    run.assert_proved()
    assert run.results()[0]["accesses"] > 10


def test_random_numbers_may_count_their_offsets_in_32_bits(run):
    def function(x):
        return F.dropout(x.sin(), 0.5) + torch.randn_like(x) + torch.randint(9, x.shape)

    torch.compile(function, dynamic=True)(torch.ones(33, 41, requires_grad=True)).sum().backward()
    run.assert_proved()


def test_a_package_that_takes_one_side_of_a_minimum(run, monkeypatch):
    class Diagonal(torch.nn.Module):
        def forward(self, x):
            return x.diagonal(-2).clone()

    monkeypatch.setenv("TV_CHECK", "warn")
    sizes = (torch.export.Dim.AUTO,) * 2
    exported = torch.export.export(Diagonal(), (torch.ones(5, 5),), dynamic_shapes=(sizes,))
    packaged = torch._inductor.aoti_load_package(torch._inductor.aoti_compile_and_package(exported))
    is_right = len(packaged(torch.ones(9, 2)[:6])) == 2
    assert run.verdicts()[-1] == ("valid" if is_right else "diverges")


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("suite", "step"),
    [
        ("programs", 5),
        pytest.param("programs", 1, marks=pytest.mark.full),
        pytest.param("architectures", 1, marks=pytest.mark.full),
    ],
)
def test_correct_code_is_proved(tmp_path, target, suite, step):
    results = printed_objects("kernel_sweep.py", tmp_path, target, suite, "0", str(step))
    assert len(results) >= 11
    assert [each["report"] for each in results if each["verdict"] != "valid"] == []
    assert all(each["accesses"] for each in results)


def test_triton_kernels_are_proved_under_a_cpp_wrapper(tmp_path):
    results = printed_objects("kernel_sweep.py", tmp_path, "triton_wrapper", "programs", "0", "12")
    assert len(results) == 5
    assert all(x["verdict"] == "valid" and x["accesses"] and not x["skipped"] for x in results)


def test_a_package_with_unbounded_sizes_counts_elements_in_32_bits(tmp_path):
    """It only warns, though the limit is among the decisions that the steps assume."""
    results = printed_objects("kernel_sweep.py", tmp_path, "triton_package", "programs", "0", "24")
    assert len(results) == 3
    for result in results:
        fault = result["far_off"]
        assert result["verdict"] == "unknown" and fault["name"] == "int32"
        (bounded,) = tv_check(
            "--json", "--timeout", 120, "--assume", fault["unless"], result["file"]
        )
        assert bounded["verdict"] == "valid" and bounded["accesses"]
