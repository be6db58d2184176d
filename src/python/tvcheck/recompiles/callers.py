"""Names a compiled frame as its user knows it, and finds the line from which it was called."""

import inspect
import linecache
import os
import re
import sys
import sysconfig
import traceback
from types import CodeType
from typing import Any

import torch

from ..claims.origins import ADAPTER_FOLDER, TORCH_FOLDER
from .record import Json

_RESUMED = re.compile(r"(?:torch_dynamo_resume_in_)+(.+?)(?:_at_\d+)*_at_(\d+)")
_LONGEST_REASON = 200


def describe(code: CodeType, values: dict[str, Any]) -> Json:
    """Call it as the frame is compiled, when its callers are on the stack."""
    fields = _caller()
    resumed = _RESUMED.fullmatch(code.co_name)
    if resumed or _is_library(code.co_filename):
        name = _name(code, resumed[1] if resumed else code.co_name, values)
        fields["title"] = f"{name}, from line {resumed[2]}" if resumed else name
    return fields


def graph_break(graph: Any) -> Json:
    ending = graph.compile_subgraph_reason
    if not getattr(ending, "graph_break", False):
        return {}
    found: Json = {"reason": str(ending.reason).strip().partition("\n")[0][:_LONGEST_REASON]}
    frames = [each for each in ending.user_stack if not each.filename.startswith(TORCH_FOLDER)]
    if frames:
        found["frame"] = _frame(frames[-1].filename, frames[-1].lineno, frames[-1].name)
    return {"break": found}


def _is_library(file: str) -> bool:
    is_standard = file.startswith((sysconfig.get_path("stdlib") + os.sep, "<frozen"))
    return is_standard or f"-packages{os.sep}" in file or file.startswith(TORCH_FOLDER)


def _name(code: CodeType, name: str, values: dict[str, Any]) -> str:
    """A decorator's wrapper holds what it wraps in its closure."""
    owner = values.get("self")
    closure = [values.get(each) for each in code.co_freevars]
    forwards = [each for each in closure if inspect.isroutine(each) and _is_forward(each)]
    for held in forwards or closure:
        if isinstance(held, torch.nn.Module):
            owner, name = held, "forward"
        elif inspect.isroutine(held):
            owner, name = getattr(held, "__self__", owner), getattr(held, "__name__", name)
        else:
            continue
        break
    if not isinstance(owner, torch.nn.Module):
        return name
    is_call = name in ("__call__", "_call_impl", "_wrapped_call_impl")
    return f"{type(owner).__name__}.{'forward' if is_call else name}"


def _is_forward(function: Any) -> bool:
    return getattr(function, "__name__", None) == "forward"


def _caller() -> Json:
    called_by, is_outside = None, False
    for frame, line in traceback.walk_stack(sys._getframe()):
        file = frame.f_code.co_filename
        if frame.f_code in torch._dynamo.utils.orig_code_map:
            called_by, is_outside = "graph", False
        elif file.startswith((TORCH_FOLDER, ADAPTER_FOLDER)):
            is_outside |= file == torch._dynamo.eval_frame.__file__
        elif not is_outside:  # a frame that Dynamo left to Python, under the compiled function
            called_by = "graph"
        elif _is_library(file):
            called_by = called_by or "library"
        else:
            caller = _frame(file, line, frame.f_code.co_name)
            return {"called_by": called_by or "program", "caller": caller}
    return {"called_by": called_by or "library"}


def _frame(file: str, line: int | None, function: str) -> Json:
    code = linecache.getline(file, line or 0).rstrip()
    return {"file": file, "line": line or 0, "function": function} | (
        {"code": code} if code else {}
    )
