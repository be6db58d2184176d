"""The programs of docs/pytorch-faults.md: stopped where PyTorch is wrong, proved where it is right.

Whether PyTorch is wrong is found by running the program, so these tests hold on any version.
"""

import math

import pytest
import torch


def vector(size):
    return (torch.arange(size, dtype=torch.float32),)


def square(side):
    return (torch.arange(side * side, dtype=torch.float32).view(side, side),)


def window(start):
    return (torch.arange(20.0)[start : start + 5],)


def pair(size):
    return torch.ones(size), torch.ones(5)


def uneven_quotient(x, y):
    return x.new_ones(((24 * y.size(0) + 672) * (x.size(0) // 2016) + 21) // 22)


# The program, how to make its arguments, the traced call, and a call that may go wrong.
FAULTS = {
    "nested_division": (lambda x: x.new_ones(-((x.size(0) // 2) // -3)), vector, 12, 7),
    "nested_division_branch": (
        lambda x: x + 1 if -((x.size(0) // 2) // -3) >= 2 else x - 1,
        vector,
        12,
        7,
    ),
    "negative_modulus": (lambda x: x * ((-x.size(0) - 3) % -3), vector, 12, 13),
    "negative_modulus_branch": (
        lambda x: x + 1 if (-x.size(0) - 5) % -2 == -1 else x - 1,
        vector,
        12,
        14,
    ),
    "float_reassociation": (lambda x: x.new_ones(int(x.size(0) * 0.7 * 10)), vector, 12, 3),
    "round_to_tens": (lambda x: x * round(x.size(0), -1), vector, 12, 12),
    "storage_offset": (lambda x: x + 1 if x.storage_offset() == 2 else x - 1, window, 2, 3),
    "negated_remainder": (lambda x: x + 1 if (-x.size(0)) % 4 > 0 else x - 1, vector, 12, 2),
    "uneven_quotient": (uneven_quotient, pair, 4100, 4100),
    "power_of_two": (lambda x: x * 2 ** x.size(0), vector, 12, 31),
    "nested_index_division": (lambda x: x + torch.arange(len(x)) // 2 // -3, vector, 12, 12),
    "truncation": (lambda x: x * math.floor(int(len(x) / -3) / 2), vector, 12, 14),
    "float_minimum": (lambda x: x * min(len(x) / 2, len(x) - 3), vector, 12, 13),
    "zero_remainder": (lambda x: x + -len(x) % -2, vector, 12, 14),
    "negative_index": (lambda x: (x + 1).flatten().repeat_interleave(2).flip(0), square, 12, 3),
}


def goes_wrong(compiled, function, arguments):
    try:
        return not torch.equal(compiled(*arguments), function(*arguments))
    except (RuntimeError, TypeError):
        return True


@pytest.mark.parametrize("name", FAULTS)
def test_verdict_agrees_with_what_pytorch_does(run, monkeypatch, name):
    function, make_arguments, traced, witness = FAULTS[name]
    monkeypatch.setenv("TV_CHECK", "warn")
    compiled = torch.compile(function, dynamic=True)
    if not any([goes_wrong(compiled, function, make_arguments(n)) for n in (traced, witness)]):
        run.assert_proved()
        return
    monkeypatch.setenv("TV_CHECK", "1")
    torch._dynamo.reset()
    step, _ = run.refute(compiled, *make_arguments(traced))
    assert step["stack"][-1]["file"] == __file__
