"""Leads a claim back to its FX node and the user's line."""

import functools
import os
import re
import sys
import weakref
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

import torch


class Frame(NamedTuple):
    file: str
    line: int
    function: str


class Origin(NamedTuple):
    node: str | None = None
    stack: tuple[Frame, ...] = ()


TORCH_FOLDER = os.path.dirname(torch.__file__) + os.sep
ADAPTER_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
# The files that lie between an operator on a SymInt and our hooks.
_SYMBOLIC_LAYER = tuple(
    os.path.join(TORCH_FOLDER, *path.split("/"))
    for path in (
        "__init__.py",
        "fx/experimental/sym_node.py",
        "fx/experimental/symbolic_shapes.py",
        "fx/experimental/recording.py",
    )
)
_PRINTED_FRAME = re.compile(r'File "(.*)", line (\d+), in (.*)')
_ANNOTATIONS = re.compile(r" : .*?\[num_users=\d+\] = ")
# The names under which Inductor's functions hold the node that they work on.
_NODE_VARIABLES = ("self", "node", "n", "buffer", "snode", "node1")
_formatted: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
_of_traced_nodes: weakref.WeakKeyDictionary[Any, Origin] = weakref.WeakKeyDictionary()
_frame = functools.lru_cache(maxsize=4096)(Frame)


def current(stage: str) -> Origin:
    if stage in ("dynamo", "export") and (origin := _in_dynamo()).stack:
        return origin
    if stage == "export" and (stack := _python_stack()):
        return Origin(None, stack)
    if (node := _node_at_work()) is not None:
        return of_node(node)
    # Autograd traces the backward graph with no interpreter, but notes the forward line.
    return Origin(None, _parse_stack(torch.fx.traceback.get_current_meta().get("stack_trace")))


def of_node(node: Any) -> Origin:
    return Origin(_format(node), _parse_stack(node.meta.get("stack_trace")))


def users_frame() -> Frame:
    """The user's innermost line that runs as plain Python."""
    return (*_python_stack()[-1:], Frame("<unknown>", 0, "graph"))[0]


def called_by_program() -> bool:
    """Whether the user's own code, run as plain Python, applied the operator being recorded."""
    for frame in callers():
        file = frame.f_code.co_filename
        if not file.startswith(ADAPTER_FOLDER) and file not in _SYMBOLIC_LAYER:
            return not file.startswith(TORCH_FOLDER) and not _is_guard(frame.f_code)
    return False


def _is_guard(code: CodeType) -> bool:
    """`torch.cond` compiles its branches with Dynamo, whose guards then run on symbolic sizes."""
    return code.co_name == "guard" and code.co_varnames[:1] == ("L",)


def callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def _format(node: Any) -> str:
    """The node as FX prints it, less its type, its count of users and empty keyword arguments."""
    if (text := _formatted.get(node)) is None:
        text = _ANNOTATIONS.sub(" = ", node.format_node(), count=1)
        text = _formatted[node] = text.replace(", kwargs = {})", ")")
    return text


def _in_dynamo() -> Origin:
    dynamo = sys.modules.get("torch._dynamo.utils")
    node = dynamo and dynamo.get_current_node()
    if node is None:
        return Origin(None, _traced_stack())
    if (origin := _of_traced_nodes.get(node)) is None:
        origin = _of_traced_nodes[node] = Origin(_format(node), _traced_stack())
    return origin


def _traced_stack() -> tuple[Frame, ...]:
    stack = torch._guards.TracingContext.extract_stack()
    return tuple([_frame(each.filename, each.lineno or 0, each.name) for each in stack])


def _python_stack() -> tuple[Frame, ...]:
    frames: list[Frame] = []
    for frame in callers():
        file = frame.f_code.co_filename
        if frame.f_globals.get("__name__") == "torch.export._trace" and frames:
            break
        if (
            not file.startswith((TORCH_FOLDER, ADAPTER_FOLDER, "<"))
            and os.path.dirname(file) != _STANDARD_LIBRARY
        ):
            frames.append(Frame(file, frame.f_lineno, frame.f_code.co_name))
    return tuple(reversed(frames))


def _node_at_work() -> Any:
    """The node that the nearest of our callers in an interpreter, or in Inductor, works on."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if code.co_name == "run_node" or "_inductor" in code.co_filename:
            for name in filter(code.co_varnames.__contains__, _NODE_VARIABLES):
                if (node := fx_node(frame.f_locals.get(name))) is not None:
                    return node
        frame = frame.f_back
    return None


def fx_node(holder: Any) -> Any:
    """The FX node with a user's line behind an FX, IR or scheduler node."""
    if isinstance(holder, torch.fx.Node):
        return holder if holder.meta.get("stack_trace") else None
    fields = getattr(holder, "__dict__", {})
    for name in ("origin_node", "node", "data"):
        if fields.get(name) is not None and (node := fx_node(fields[name])) is not None:
            return node
    candidates = fields.get("origins") or fields.get("snodes") or ()
    return next(filter(None, map(fx_node, candidates)), None)


@functools.lru_cache(maxsize=1024)
def _parse_stack(text: str | None) -> tuple[Frame, ...]:
    found = _PRINTED_FRAME.findall(text or "")
    return tuple(_frame(file, int(line), function) for file, line, function in found)
