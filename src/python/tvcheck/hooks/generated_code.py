"""Records the text of each module that Inductor generates, as it goes to be compiled."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sympy
import torch

from ..claims import origins
from ..claims.modules import Buffer, Module, Value
from ..claims.origins import Origin
from ..claims.trace import Trace, of_backend
from ..patching.handlers import Steps, after, around

_ASSIGNED = re.compile(r"\b((?:s|u|zf|zuf)\d+)\b(?= ?[=;])")
_LAYOUT_ASSERT = re.compile(r"assert_(?:size_stride|tensor_metadata)\w*\((.*)")
_LEAVES_UNINITIALISED = re.compile(r"(new_)?empty(_\w+)?|resize\w*")
# Operators whose meaning the text cannot show, by the name under which the dump lists them.
_TELLING_OPERATORS = {
    "as_strided": re.compile(r"as_strided\w*|_reshape_alias\w*|resize\w*|set_"),
    "fmod": re.compile(r"fmod"),
}


@after(of_backend)
def record_module(trace: Trace, module: Any, lowering: Any) -> None:
    if lowering.name is not None:
        return  # One that autotuning compiles only to time it.
    if getattr(lowering, "fx_wrapper", False):
        trace.skip("generated code whose wrapper is an FX graph", id(lowering))
    else:
        _record(trace, lowering, Path(module.__file__).read_text(encoding="utf-8"))


@around(of_backend)
def around_package(trace: Trace, _: Any, lowering: Any, wrapper: str, kernels: str) -> Steps:
    _record(trace, lowering, f"{wrapper}\n{kernels}")
    yield


def _record(trace: Trace, lowering: Any, text: str) -> None:
    inputs = {**lowering.graph_inputs, **lowering.graph_inputs_original}
    arguments = inputs if lowering.cpp_wrapper else lowering.graph_input_names
    symbols = {symbol.name: symbol for symbol in trace.shape_env().var_to_range}
    assigned = sorted(symbols.keys() & _ASSIGNED.findall(text))
    graphs = list(_with_subgraphs(lowering))
    has_vectors = "at::vec::" in text
    trace.section.modules.append(
        Module(
            text,
            trace.stage,
            tuple(_input(name, inputs.get(name)) for name in arguments),
            (
                *(_tensor(name, each) for name, each in lowering.constants.items() if name in text),
                *(Value(name, symbols[name]) for name in assigned),
                *_unasserted_results(graphs, text),
            ),
            tuple(_buffer(each) for graph in graphs for each in graph.buffers),
            tuple(sorted({use for graph in graphs for use in _uses(graph.module.graph)})),
            torch._inductor.cpu_vec_isa.pick_vec_isa().bit_width() // 8 if has_vectors else 0,
        )
    )


def _with_subgraphs(lowering: Any) -> Iterator[Any]:
    yield lowering
    for operation in lowering.operations:
        for subgraph in getattr(operation, "get_subgraphs", tuple)():
            if subgraph.graph is not None:
                yield from _with_subgraphs(subgraph.graph)


def _unasserted_results(graphs: list[Any], text: str) -> Iterator[Value]:
    """The tensors that external calls return, where the text does not state their layout."""
    asserted = {name for line in _LAYOUT_ASSERT.findall(text) for name in re.findall(r"\w+", line)}
    for buffer in (each for graph in graphs for each in graph.buffers):
        is_returned = (
            isinstance(buffer, torch._inductor.ir.ExternKernel) and not buffer.should_allocate()
        )
        if (
            is_returned
            and type(buffer.layout) is torch._inductor.ir.FixedLayout
            and buffer.name not in asserted
        ):
            yield _laid_out(buffer.name, buffer)


def _dtype(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _input(name: str, value: Any) -> Value:
    if isinstance(value, sympy.Basic):
        return Value(name, value)
    return (
        _laid_out(name, value) if isinstance(value, torch._inductor.ir.InputBuffer) else Value(name)
    )


def _laid_out(name: str, buffer: Any) -> Value:
    sizes, strides = tuple(buffer.get_size()), tuple(buffer.get_stride())
    return Value(name, None, _dtype(buffer.get_dtype()), sizes, strides)


def _tensor(name: str, tensor: torch.Tensor) -> Value:
    if tensor.layout != torch.strided:
        return Value(name)
    return Value(name, None, _dtype(tensor.dtype), (*tensor.size(),), tensor.stride())


def _operator(node: Any) -> str:
    return str(getattr(node.target, "__name__", "")).partition(".")[0]


def _buffer(buffer: Any) -> Buffer:
    node = origins.fx_node(buffer)
    is_uninitialised = any(_LEAVES_UNINITIALISED.fullmatch(_operator(x)) for x in buffer.origins)
    return Buffer(
        buffer.get_name(),
        Origin() if node is None else origins.of_node(node),
        is_uninitialised
        and isinstance(buffer, torch._inductor.ir.ComputedBuffer)
        and buffer.is_no_op(),
    )


def _uses(graph: Any) -> Iterator[str]:
    operators = set()
    for node in graph.nodes:
        operators.add(_operator(node))
        if isinstance(value := node.meta.get("val"), torch.Tensor) and node.op != "placeholder":
            yield _dtype(value.dtype)
    for use, pattern in _TELLING_OPERATORS.items():
        if any(map(pattern.fullmatch, operators)):
            yield use
