"""Finds out where a compile failed, and what sort of failure it was."""

import itertools
import linecache
import re
import traceback
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch._subclasses import fake_tensor
from torch.utils import _pytree as pytree

from ..claims import origins
from ..claims.origins import Frame, Origin
from ..program import targets
from ..program.inputs import Inputs, Json
from . import tracebacks
from .attempt import Attempt, FailedNode

_LONGEST_MESSAGE = 2000
# How many frames may lie between a branch or an operator and its guard.
_GUARD_DEPTH = 60
_NO_SHAPE_RULE = (
    NotImplementedError,
    fake_tensor.DataDependentOutputException,
    fake_tensor.DynamicOutputShapeException,
    fake_tensor.UnsupportedFakeTensorException,
    fake_tensor.UnsupportedOperatorException,
)
_RESUMED = re.compile(r"torch_dynamo_resume_in_(.+)_at_\d+")


class _Site(NamedTuple):
    origin: Origin
    name: str | None = None  # of the node, in the recorded graph
    operator: str | None = None
    is_tested: bool = False  # the node ran, and the program then branched on it


class Findings:
    def __init__(self, attempt: Attempt, error: Exception) -> None:
        self._attempt, self._error = attempt, error
        self.causes = tracebacks.causes(error, attempt.earlier)
        self._frames = tracebacks.frames(self.causes)
        self.undecided = self._cause(
            torch.fx.experimental.symbolic_shapes.GuardOnDataDependentSymNode
        )
        self.violation = self._cause(torch.fx.experimental.symbolic_shapes.ConstraintViolationError)
        # The program may have caught the operator's error, and failed later for another reason.
        failed = attempt.failed_node
        matters = failed and (
            failed.error in self.causes or self._cause(torch._dynamo.exc.TorchRuntimeError)
        )
        self._failed = failed if matters else None
        if failed is not None and matters:
            self.causes += tracebacks.causes(failed.error, attempt.earlier)
        if attempt.nodes is None and attempt.stage != "backward":
            attempt.keep_graph(*self._graph_in_frames())
        self._site = self._find_site()

    def fields(self, asked_at: Origin | None) -> Json:
        """`asked_at` is where a condition arose that PyTorch rejected only later."""
        attempt, site = self._attempt, self._site
        if self.violation is not None and asked_at is not None:
            site = _Site(asked_at)
        root = self._root_cause()
        ids = attempt.nodes.ids if attempt.nodes is not None else {}
        fields = {
            "kind": self._kind(root),
            "stage": self._stage(),
            "exception": type(self._error).__name__,
            "cause": type(root).__name__,
            "message": str(root)[:_LONGEST_MESSAGE],
            "node": site.origin.node,
            "operator": site.operator,
            "tested" if site.is_tested else "at": ids.get(site.name or ""),
            "stack": stack_of(site.origin, attempt.graph),
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _cause(self, kind: Any) -> Any:
        return next((each for each in self.causes if isinstance(each, kind)), None)

    def _root_cause(self) -> BaseException:
        """The exception that says most. Dynamo's stand-ins for the program's own say nothing."""
        real = [
            each
            for each in self.causes
            if not isinstance(each, torch._dynamo.exc.ObservedException)
        ]
        if self._failed is not None or self._attempt.in_backend:
            return self.undecided or (real or self.causes)[-1]
        return self.violation or self.undecided or self._error

    def _ran_in(self, folder: str) -> bool:
        folder = origins.TORCH_FOLDER + folder
        return any(frame.f_code.co_filename.startswith(folder) for frame in self._frames)

    def _stage(self) -> str:
        if self._attempt.stage != "dynamo" or not self._attempt.in_backend:
            return self._attempt.stage
        if self._ran_in("_inductor/graph.py") or not self._ran_in("_functorch"):
            return "inductor" if self._ran_in("_inductor") else "backend"
        return "inductor" if self._ran_in("_inductor/fx_passes") else "aot"

    def _kind(self, root: BaseException) -> str:
        if self.violation is not None:
            return "constraint"
        if self.undecided is not None:
            return "data"
        if self._attempt.in_backend:
            return "backend"
        if self._failed is not None:
            return self._kind_at_node(self._failed, root)
        if isinstance(self._error, torch._dynamo.exc.Unsupported):
            if self._site.is_tested:
                return "branch"
            return "raise" if self._cause(torch._dynamo.exc.ObservedException) else "unsupported"
        if isinstance(self._error, torch._dynamo.exc.UserError):
            return "usage"
        if self._attempt.stage == "export" and tracebacks.user_stack(self._error):
            # The program ran as plain Python.
            if self._site.operator is None:
                return "raise"
            return "unsupported" if isinstance(root, _NO_SHAPE_RULE) else "operator"
        return "internal"

    def _kind_at_node(self, failed: FailedNode, root: BaseException) -> str:
        if not targets.is_builtin(targets.name_of(failed.target)):
            return "custom"
        if isinstance(root, _NO_SHAPE_RULE):
            return "unsupported"
        return self._kind_on_constant_sizes(failed)

    def _kind_on_constant_sizes(self, failed: FailedNode) -> str:
        """Tries the operator again, on fake tensors, to see whether it was the symbols' fault."""
        inputs = Inputs(self._attempt.shape_env, [])

        def constant(value: Any) -> Any:
            if not isinstance(value, torch.Tensor):
                return inputs.traced(value)
            layout = [list(map(inputs.traced, each)) for each in (value.size(), value.stride())]
            made = torch.empty_strided(*layout, dtype=value.dtype, device=value.device)
            return made.requires_grad_(value.requires_grad)

        leaves = pytree.tree_leaves((failed.args, failed.kwargs))
        if not any(
            torch.fx.experimental.symbolic_shapes.has_free_symbols(each)
            for each in leaves
            if _is_sized(each)
        ):
            return "operator"
        try:
            with fake_tensor.FakeTensorMode():
                args, kwargs = pytree.tree_map(constant, (failed.args, failed.kwargs))
                if failed.op == "call_method":
                    getattr(args[0], failed.target)(*args[1:], **kwargs)
                else:
                    failed.target(*args, **kwargs)
        except Exception as error:
            return "unsupported" if isinstance(error, _NO_SHAPE_RULE) else "operator"
        return "symbolic"

    def _find_site(self) -> _Site:
        if (failed := self._failed) is not None:
            return _Site(failed.origin, failed.name, targets.name_of(failed.target))
        if self._attempt.in_backend:
            node = next(filter(None, map(_node_in_backend, self._frames)), None)
            if node is None:
                return _Site(Origin())
            return _Site(origins.of_node(node), _first_name(node), targets.name_of(node.target))
        traced = next(filter(None, (vars(each).get("real_stack") for each in self.causes)), None)
        if traced is None:
            stack = max(map(tracebacks.user_stack, self.causes), key=len)
            nodes, condition = self._attempt.nodes, getattr(self.undecided, "cond", None)
            tested = nodes.truths.get(condition) if nodes is not None else None
            return _Site(Origin(None, stack), tested, _operator_in(self._frames), bool(tested))
        stack = tuple(Frame(frame.filename, frame.lineno or 0, frame.name) for frame in traced)
        if (node := next(filter(None, map(_tested_in, self._frames)), None)) is None:
            return _Site(Origin(None, stack))
        origin = Origin(origins.of_node(node).node, stack)
        return _Site(origin, node.name, targets.name_of(node.target), is_tested=True)

    def _graph_in_frames(self) -> tuple[Any, Any]:
        """The graph that an export was at, which only its frames hold."""
        for frame in reversed(self._frames) if self._attempt.stage == "export" else ():
            for value in frame.f_locals.values():
                if isinstance(value, torch.fx.GraphModule):
                    return value.graph, value
                if isinstance(value, torch.fx.Tracer) and hasattr(value, "graph"):
                    return value.graph, value.root
        return None, None


def stack_of(origin: Origin, graph: Json) -> list[Json]:
    """Down to the user's last line, under the functions' own names."""
    frames = [frame for frame in origin.stack if tracebacks.is_users(frame.file)]
    frames = frames or list(origin.stack) or [Frame(graph["file"], graph["line"], graph["name"])]
    stack = [
        frame._asdict() | {"function": _RESUMED.sub(r"\1", frame.function)} for frame in frames
    ]
    if code := linecache.getline(frames[-1].file, frames[-1].line).rstrip():
        stack[-1]["code"] = code
    return stack


def origin_of_guard(stage: str) -> Origin:
    """For a guard that a branch is adding, the node is the one whose truth is wanted."""
    origin = origins.current(stage)
    if origin.node is not None:
        return origin
    callers = [frame for frame, _ in itertools.islice(traceback.walk_stack(None), _GUARD_DEPTH)]
    if (node := next(filter(None, map(_tested_in, callers)), None)) is not None:
        return Origin(origins.of_node(node).node, origin.stack)
    # An export that runs as plain Python has not made the node yet.
    operator = _operator_in(callers) if stage == "export" else None
    return Origin(operator and f"call_function[target={operator}]", origin.stack)


def _operator_in(frames: list[FrameType]) -> str | None:
    """The outermost operator being dispatched, from frames that are innermost first."""
    own = (frame for frame in reversed(frames) if not tracebacks.is_users(frame.f_code.co_filename))
    called = (frame.f_locals.get("func") for frame in own)
    found = next((each for each in called if isinstance(each, torch._ops.OpOverload)), None)
    return None if found is None else targets.name_of(found)


def _is_sized(value: Any) -> bool:
    return isinstance(value, (torch.Tensor, torch.SymInt, torch.SymFloat))


def _node_in_backend(frame: FrameType) -> Any:
    file, variables = frame.f_code.co_filename, frame.f_locals
    if tracebacks.is_users(file):
        held = [each for each in variables.values() if isinstance(each, torch.fx.Node)]
    elif frame.f_code.co_name == "run_node" or "_inductor" in file:
        held = [variables.get(name) for name in ("n", "node", "self", "snode", "buffer")]
    else:
        return None
    nodes = filter(None, map(origins.fx_node, held))
    return next((node for node in nodes if node.op.startswith("call_")), None)


def _first_name(node: Any) -> str:
    """The name of the node in Dynamo's graph that a later node was made from."""
    sources = node.meta.get("from_node")
    while sources:
        node, sources = sources[0], sources[0].from_node
    return str(node.name)


def _tested_in(frame: FrameType) -> Any:
    """The node whose truth Dynamo wanted in this frame."""
    code = frame.f_code
    name = {"inner": "value", "evaluate_expr": "self"}.get(code.co_name)
    if name is None or "_dynamo" not in code.co_filename:
        return None
    if name == "value" and "truth_fn" not in code.co_freevars:
        return None
    proxy = getattr(frame.f_locals.get(name), "proxy", None)
    return proxy.node if isinstance(proxy, torch.fx.Proxy) else None
