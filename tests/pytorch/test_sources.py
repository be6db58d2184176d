"""However a tensor or a number reaches a function, its guards are found."""

import collections
import dataclasses
import functools

import pytest
import torch


class Batch(dict):
    pass


@dataclasses.dataclass
class Fields:
    x: torch.Tensor
    n: int


def specialises(x, n):
    """Its constants are checked by guards on `x` and `n` themselves, and by no shape guard."""
    return x.view(6, 8).sum() + x.new_ones(3).view(n).sum()


def by_values(values):
    return specialises(*values.values())


# How to pack `x` and `n`, and the function that unpacks them.
CARRIERS = {
    "dict subclass": (lambda x, n: Batch(x=x, n=n), lambda d: specialises(d["x"], d["n"])),
    "ordered dict": (lambda x, n: collections.OrderedDict(x=x, n=n), by_values),
    "tuple keys": (lambda x, n: {(0, 1): x, torch.float32: n}, by_values),
    "keys like guards": (lambda x, n: {", size=[1], stride=[1])": x, "n == 4 # é": n}, by_values),
    "dataclass": (Fields, lambda fields: specialises(fields.x, fields.n)),
    "partial": (lambda x, n: functools.partial(specialises, x, n=n), lambda call: call()),
    "numpy": (lambda x, n: [x.numpy(), n], lambda a: specialises(torch.from_numpy(a[0]), a[1])),
}


@pytest.mark.parametrize("name", CARRIERS)
def test_input_within(run, name):
    pack, function = CARRIERS[name]
    torch.compile(function, dynamic=True, backend="eager")(pack(torch.ones(6, 8), 3))
    run.assert_proved()
    (dump,) = run.dumps()
    assert "assume" not in dump
    assert run.steps(kind="replacement", compiled="8")


def test_optimizer_state_is_taken_to_keep_its_shape(run):
    layer = torch.nn.Linear(8, 5)
    layer(torch.ones(6, 8)).sum().backward()
    torch.compile(torch.optim.Adam(layer.parameters()).step, dynamic=True, backend="eager")()
    run.assert_proved()
    assumed = [each["expr"] for dump in run.dumps() for each in dump.get("assume", ())]
    assert all(".state[" in expr for expr in assumed)
