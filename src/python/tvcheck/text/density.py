"""Writes out PyTorch's test for a dense layout, which the dump language has no function for."""

import ast
from collections.abc import Sequence

FUNCTION = "IsNonOverlappingAndDenseIndicator"


def indicator(arguments: Sequence[str]) -> str:
    """1 if the sizes and the strides after them are dense, else 0. Each must be an atom."""
    rank = len(arguments) // 2
    dimensions = list(zip(arguments[:rank], arguments[rank:], strict=True))
    if rank == 1:
        return f"int({arguments[1]} == 1 or {arguments[0]} < 2)"
    conditions = []
    for index, (size, stride) in enumerate(dimensions):
        # A stride is the product of the sizes that a stable sort by stride puts before it.
        inner = [
            f"({other_size} if {other_stride} {'<=' if other < index else '<'} {stride} else 1)"
            for other, (other_size, other_stride) in enumerate(dimensions)
            if other != index
        ]
        conditions.append(f"({size} == 1 or {stride} == {' * '.join(inner)})")
    return f"int({' and '.join(conditions) or True})"


def written_out(code: str) -> str:
    """`code`, one line of Python, with `indicator` in place of each call of the function."""
    if FUNCTION not in code:
        return code
    for call in ast.walk(ast.parse(code, mode="eval")):
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == FUNCTION:
            arguments = [f"({ast.get_source_segment(code, each)})" for each in call.args]
            data = code.encode()  # ast counts columns in bytes
            before, after = data[: call.col_offset], data[call.end_col_offset :]
            return written_out(before.decode() + indicator(arguments) + after.decode())
    return code
