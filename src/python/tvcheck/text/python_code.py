"""Finds the inputs that a condition in Python names, leaving its operators as they are."""

import ast
from collections.abc import Callable, Container, Iterator

from . import density

_OPERATORS = (ast.BinOp, ast.BoolOp, ast.Compare, ast.UnaryOp, ast.IfExp)
_MODULES = ("math", "torch")


def rewrite_inputs(code: str, known: Container[str], rewrite: Callable[[str], str]) -> str:
    """Pass the text of each input in `code` through `rewrite`, and drop a trailing comment.

    An input is one of `known`, or whatever is neither an operator, a literal nor a function call.
    Raises SyntaxError unless `code` is an expression on one line.
    """
    if "\n" in code:
        raise SyntaxError("more than one line")
    data = density.written_out(code).encode()  # ast counts columns in bytes
    tree = ast.parse(data, mode="eval").body
    pieces, position = [], 0
    for start, end in sorted(_input_spans(tree, data, known)):
        pieces += [data[position:start].decode(), rewrite(data[start:end].decode())]
        position = end
    tail = data[position : tree.end_col_offset] + data[tree.end_col_offset :].partition(b"#")[0]
    return ("".join(pieces) + tail.decode()).strip()


def _input_spans(tree: ast.expr, data: bytes, known: Container[str]) -> Iterator[tuple[int, int]]:
    pending = [tree]
    while pending:
        node = pending.pop()
        start, end = node.col_offset, node.end_col_offset or 0
        if isinstance(node, _OPERATORS):
            pending += [
                child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)
            ]
        elif data[start:end].decode() in known:
            yield start, end
        elif isinstance(node, ast.Call) and (
            isinstance(node.func, ast.Name) or _in_module(node.func)
        ):
            pending += node.args
        elif not isinstance(node, ast.Constant) and not _in_module(node):
            yield start, end


def _in_module(node: ast.expr) -> bool:
    return (
        isinstance(node, ast.Attribute)
        and isinstance(node.value, ast.Name)
        and node.value.id in _MODULES
    )
