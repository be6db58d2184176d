"""Compiles PyTorch's own samples of its operators, and prints what the comparison says of each.

    python tests/pytorch/operator_sweep.py BACKEND DTYPE FIRST STEP

It takes every STEPth operator, and prints a JSON object for each. Importing the samples changes
PyTorch's global flags, so this is a process of its own.
"""

import contextlib
import json
import logging
import sys
import unittest

import torch
import tvcheck


def operators():
    # conda-forge has no expecttest, of which the samples need only a base class for test cases.
    sys.modules.setdefault("expecttest", unittest)
    from torch.testing._internal.common_methods_invocations import op_db

    return op_db


def run_last_sample(operator, backend, dtype):
    """It is usually the least trivial one."""
    has_grad = dtype in operator.supported_backward_dtypes("cpu") and backend != "inductor"
    *_, sample = operator.sample_inputs("cpu", dtype, requires_grad=has_grad)
    compiled = torch.compile(lambda *a, **k: operator.op(*a, **k), backend=backend, dynamic=True)
    results = torch.utils._pytree.tree_leaves(compiled(sample.input, *sample.args, **sample.kwargs))
    sum(x.abs().sum() for x in results if getattr(x, "requires_grad", False)).backward()


def main(backend, dtype, first, step):
    logging.disable()
    torch._dynamo.config.capture_scalar_outputs = True
    torch._dynamo.config.capture_dynamic_output_shape_ops = True
    dtype = getattr(torch, dtype)
    for operator in operators()[int(first) :: int(step)]:
        if dtype not in operator.supported_dtypes("cpu"):
            continue
        torch._dynamo.reset()
        # Some do not compile, and some have no gradient.
        with tvcheck.validate("warn", compare="all") as run, contextlib.suppress(Exception):
            run_last_sample(operator, backend, dtype)
        seen = {
            "operator": operator.full_name,
            "compared": sum(graph.compared for graph in run.graphs),
            "left_out": sorted({each for graph in run.graphs for each in graph.not_compared}),
            "reports": [graph.report for graph in run.failures],
        }
        print(json.dumps(seen), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
