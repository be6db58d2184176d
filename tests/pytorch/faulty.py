"""A function for each kind of evidence to refute, as a user's job would hold it."""

import contextlib
import re
from unittest import mock

from torch._inductor.graph import GraphLowering
from wrong_backends import flip_lowered_wrongly


def claimed(x):
    return x.new_ones(-((x.size(0) // 2) // -3))


def pointwise(x):
    return x.cos()


def flipped(x):
    return x.flip(0) + 1


def loops_that_stop_short():
    generate = GraphLowering.codegen

    def planted(graph):
        wrapper, kernels = generate(graph)
        wrapper.value = re.sub(
            r"x0<static_cast<int64_t>\(([^()]*ks\d)\)", r"x0<(\1 - 1L)", wrapper.value
        )
        return wrapper, kernels

    return mock.patch.object(GraphLowering, "codegen", planted)


# The function, its backend, and what plants the fault.
FAULTS = {
    "claim": (claimed, "eager", contextlib.nullcontext),
    "kernel": (pointwise, "inductor", loops_that_stop_short),
    "comparison": (flipped, "inductor", flip_lowered_wrongly),
}
