"""Plants faults in the text that Inductor generates, and prints what becomes of each, as JSON.

usage: python planted_code.py cpp|triton
"""

import json
import re
import sys
from typing import NamedTuple
from unittest import mock

if sys.argv[1:] == ["triton"]:
    import triton_on_cpu  # noqa: F401

import torch
import torch.nn.functional as F
import tvcheck
from torch._inductor.codegen.simd import SIMDScheduling
from torch._inductor.graph import GraphLowering


def rows(x):
    return x.cos() * x.sum(1, keepdim=True)


def padded(x):
    return F.pad(x, (1, 2, 1, 1)).sin()


def transposed(x):
    return (x.t() * 2).contiguous()


def gathered(x):
    return x[x[:, 0].long().abs() % 3].exp()


def joined(x):
    return torch.cat([x @ x.t(), x.sin()], 1)


class Plant(NamedTuple):
    program: object
    pattern: str
    replacement: str
    kinds: str  # of which the fault must be one
    is_far_off: bool = False
    options: dict = {}  # noqa: RUF012


LOADS = r"(loadu\(in_ptr0 \+ static_cast<int64_t>\([^()]*\)), static_cast<int64_t>\(ks\d \+.*"
IN_THE_WRAPPER = {
    "buffer_of_the_traced_size": Plant(
        rows,
        r"empty_strided_cpu\(\(s\d+, s\d+\), \(s\d+, 1\)",
        "empty_strided_cpu((37, 41), (41, 1)",
        "store",
    ),
    "swapped_sizes": Plant(
        padded, r"(buf0, )(p?s\d+), (s\d+)", r"\1\3, \2", "load store unwritten overlap"
    ),
    "swapped_symbols": Plant(rows, r"= arg0_1\n(.*)= arg1_1", r"= arg1_1\n\1= arg0_1", "symbol"),
    "view_too_far": Plant(joined, r"(, s\d+)\)  # alias", r"\1 + 1)  # alias", "view"),
    "kernel_never_called": Plant(transposed, r"\n +\w+_fused\w*(\.run)?\(arg.*", "", "unwritten"),
}
PLANTS = {
    "cpp": {
        **IN_THE_WRAPPER,
        "dropped_mask": Plant(padded, r"(auto tmp\d+ = )tmp\d+ < tmp\d+;", r"\1true;", "load"),
        "loop_overruns": Plant(
            rows, r"x0<static_cast<int64_t>\((ks\d)\)", r"x0<(\1 + 1L)", "load store"
        ),
        "loop_stops_short": Plant(
            rows, r"x0<static_cast<int64_t>\((ks\d)\)", r"x0<(\1 - 1L)", "unwritten"
        ),
        "tail_left_out": Plant(rows, r"C10_UNLIKELY\(", "C10_UNLIKELY(false && ", "unwritten"),
        "whole_vector_in_a_tail": Plant(rows, LOADS, r"\1);", "load"),
        "rows_on_each_other": Plant(
            rows,
            r"(out_ptr1(?: \+ |\[)static_cast<int64_t>\(x1\w* \+ )ks\d\*x0",
            r"\1x0",
            "overlap",
        ),
        "assert_too_wide": Plant(gathered, r"(TORCH_CHECK\(.*?) < (ks\d)", r"\1 <= \2", "load"),
        "index_in_32_bits": Plant(
            rows,
            r"static_cast<int64_t>(\(x1\w* \+ ks\d\*x0\))",
            r"static_cast<int32_t>\1",
            "overflow",
            True,
        ),
        "allocation_in_a_cpp_wrapper": Plant(
            rows,
            r"(int_array_\d+\[\] = \{)s\d+(, s\d+\})",
            r"\g<1>37L\2",
            "store",
            options={"cpp_wrapper": True},
        ),
    },
    "triton": {
        **IN_THE_WRAPPER,
        "dropped_mask": Plant(
            transposed, r"(tl.store\(.*tmp\d+), [xy]mask.*", r"\1, None)", "store"
        ),
        "dropped_padding_mask": Plant(
            padded, r"(tl.load\(.*), tmp\d+ & xmask", r"\1, xmask", "load"
        ),
        "mask_overruns": Plant(rows, r"r0_index < r0_numel", "r0_index <= r0_numel", "load store"),
        "loop_stops_short": Plant(
            rows, r"range\(0, r0_numel,", "range(0, r0_numel - 1,", "unwritten"
        ),
        "grid_stops_short": Plant(padded, r"(_xnumel = .*)", r"\1 - 1", "unwritten"),
        "rows_on_each_other": Plant(
            rows, r"(tl.store\(\w+ \+ \(r0_1 \+ )ks0\*x0", r"\1x0", "overlap"
        ),
        "assert_too_wide": Plant(
            gathered, r"(tl.device_assert\(.*?) < (ks\d)", r"\1 <= \2", "load"
        ),
        "index_in_32_bits": Plant(padded, r"'xnumel': 'i64'", "'xnumel': 'i32'", "overflow", True),
        "product_in_32_bits": Plant(
            lambda x: x[0] + torch.arange(x.size(1)) * 3, r"3\*x0", "70000000*x0", "overflow"
        ),
        "false_divisibility": Plant(
            padded,
            r"'configs': \[\{",
            "'configs': [{(3,): [['tt.divisibility', 16]], ",
            "divisibility",
        ),
        "false_alignment": Plant(
            joined,
            r"'configs': \[\{",
            "'configs': [{(1,): [['tt.divisibility', 16]], ",
            "alignment",
        ),
        "grid_without_overflow": Plant(transposed, "Grid2DWithYZOverflow", "Grid2D", "grid"),
    },
}


def outcome(plant, mode):
    generate, changes = GraphLowering.codegen, []

    def generate_wrongly(lowering):
        wrapper, kernels = generate(lowering)
        wrapper.value, count = re.subn(plant.pattern, plant.replacement, wrapper.value)
        changes.append(count)
        return wrapper, kernels

    torch._dynamo.reset()
    stopped = ""
    choose_width = (lambda *_: False) if plant.is_far_off else SIMDScheduling.can_use_32bit_indexing
    with (
        mock.patch.object(GraphLowering, "codegen", generate_wrongly),
        mock.patch.object(SIMDScheduling, "can_use_32bit_indexing", staticmethod(choose_width)),
        tvcheck.validate(mode=mode, compare="0") as checked,
    ):
        try:
            torch.compile(plant.program, dynamic=True, options=plant.options)(torch.rand(37, 41))
        except tvcheck.TranslationValidationError as error:
            stopped = str(error)
    return {"is_planted": any(changes), "stopped": stopped, "dump": str(checked.graphs[-1].dump)}


if __name__ == "__main__":
    torch._inductor.config.fx_graph_cache = torch._functorch.config.enable_autograd_cache = False
    for name, plant in PLANTS[sys.argv[1]].items():
        modes = ("raise", "strict") if plant.is_far_off else ("raise",)
        outcomes = {mode: outcome(plant, mode) for mode in modes}
        print(json.dumps({"name": name, "kinds": plant.kinds.split(), **outcomes}))
