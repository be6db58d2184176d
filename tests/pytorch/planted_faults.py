"""A job to bisect, with a wrong lowering or a wrong decomposition planted in PyTorch.

python planted_faults.py lowering|decomposition
"""

import sys
from unittest import mock

import torch
from torch._inductor import decomposition, lowering

aten = torch.ops.aten


def model(x):
    y = torch.nn.functional.silu(x.abs() + 1)
    y = torch.nn.functional.hardswish(y)  # decomposition
    return torch.sin(y) * 2  # lowering


def planted(fault):
    if fault == "lowering":
        return mock.patch.dict(
            lowering.lowerings, {aten.sin.default: lowering.lowerings[aten.cos.default]}
        )
    decomposition.fast_random_decomps()  # PyTorch keeps this copy of the table
    table = decomposition.select_decomp_table()
    return mock.patch.dict(table, {aten.hardswish.default: lambda x: x * 3})


def passes():
    x = torch.linspace(-2, 2, 8)
    return torch.allclose(torch.compile(model)(x), model(x), atol=1e-4)


if __name__ == "__main__":
    with planted(sys.argv[1]):
        sys.exit(not passes())
