"""The user's own Python as the eager side, and finding the node at which its capture went wrong."""

import copy
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch.utils import _pytree as pytree

from ..claims import origins
from ..claims.origins import Origin
from . import copies, isolation, modes, screening
from .captured import Captured
from .runs import Run, Runner
from .subject import LeftOutError, Side
from .trial import REJECTED, RejectedError

_FREQUENCIES = (0.0, 0.37, 1.0, 1.9, 2.8)
_SAME_WAVE = 1e-2


class Call:
    """Arguments as a flat list. Each run gets its own copy of those that are no tensors."""

    def __init__(self, args: Any, kwargs: Any) -> None:
        with_paths, self._shape = pytree.tree_flatten_with_path((args, kwargs))
        self.leaves = [leaf for _, leaf in with_paths]
        self.sources = [
            ("args", "kwargs")[path[0].idx] + pytree.keystr(path[1:]) for path, _ in with_paths
        ]

    def side(self, function: Callable[..., Any], module: Any) -> Side:
        def run(leaves: list[Any]) -> Any:
            own = [
                x if isinstance(x, (torch.Tensor, torch.nn.Module)) else copy.deepcopy(x)
                for x in leaves
            ]
            args, kwargs = pytree.tree_unflatten(own, self._shape)
            with _keeping_buffers(module):
                return pytree.tree_map_only(
                    torch.Tensor, _apart_from(module), function(*args, **kwargs)
                )

        return run


def _apart_from(module: Any) -> Callable[[torch.Tensor], torch.Tensor]:
    """A result may be a buffer, which is about to be put back."""
    buffers = {x.untyped_storage()._cdata for x in _buffers(module)}
    return lambda x: (
        x.clone() if screening.is_plain_tensor(x) and x.untyped_storage()._cdata in buffers else x
    )


def _buffers(module: Any) -> list[torch.Tensor]:
    return (
        list(filter(screening.is_plain_tensor, module.buffers()))
        if isinstance(module, torch.nn.Module)
        else []
    )


@contextmanager
def _keeping_buffers(module: Any) -> Iterator[None]:
    owners = list(module.modules()) if isinstance(module, torch.nn.Module) else []
    named = [dict(each._buffers) for each in owners]
    with torch._C._DisableTorchDispatch():
        saved = [(each, each.detach().clone()) for each in _buffers(module)]
    try:
        yield
    finally:
        with torch._C._DisableTorchDispatch():
            for each, before in saved:
                if not copies.are_same(each, before):
                    each.data.copy_(before)
        for owner, buffers in zip(owners, named, strict=True):
            owner._buffers.update(buffers)


def as_in_export(side: Side) -> Side:
    """For a forked process. A module may ask whether it is being exported, and act on that."""

    def run(leaves: list[Any]) -> Any:
        isolation.forbid_effects()
        torch.compiler._is_compiling_flag = torch.compiler._is_exporting_flag = True
        try:
            return side(leaves)
        except PermissionError:
            raise LeftOutError("the module writes a file or uses the network") from None
        except Exception:
            raise RejectedError(REJECTED) from None

    return run


class _Print(NamedTuple):
    """Enough of a tensor to tell it from one that is wrong."""

    sizes: tuple[int, ...]
    waves: tuple[float, ...]  # how much it has of a few frequencies
    scale: float

    @classmethod
    def of(cls, tensor: torch.Tensor) -> "_Print":
        flat = tensor.detach().flatten()
        flat = (flat.abs() if flat.is_complex() else flat).cpu().double().nan_to_num(0.0, 0.0, 0.0)
        places = torch.arange(len(flat), dtype=torch.float64, device="cpu")
        waves = tuple(float(flat @ (places * each).cos()) for each in _FREQUENCIES)
        return cls(tuple(tensor.size()), waves, float(flat.norm()))

    def has_values_of(self, other: "_Print") -> bool:
        allowed = _SAME_WAVE * max(self.scale, other.scale)
        return self.sizes == other.sizes and math.dist(self.waves, other.waves) <= allowed


def _prints(value: Any) -> list[_Print]:
    return list(map(_Print.of, screening.plain_tensors(value)))


class Lines(torch.overrides.TorchFunctionMode):
    """What each line of the user's computes in eager, and the first node that computes else."""

    def __init__(self) -> None:
        super().__init__()
        self._eager: dict[tuple[str, int], list[_Print]] = defaultdict(list)
        self._unlike: dict[str, tuple[str, Origin]] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        frame: Any = sys._getframe(1)
        while frame.f_back and frame.f_code.co_filename.startswith(origins.TORCH_FOLDER):
            frame = frame.f_back
        self._eager[frame.f_code.co_filename, frame.f_lineno] += _prints(result)
        return result

    def visit(self, node: Any, value: Any) -> None:
        origin = origins.of_node(node)
        own = [each for each in origin.stack if not each.file.startswith(origins.TORCH_FOLDER)]
        known = self._eager.get(own[-1][:2]) if own and node.op.startswith("call_") else None
        for each in _prints(value) if known else ():
            if all(each.sizes != other.sizes for other in known or ()):
                self._unlike.setdefault("sizes", (node.name, origin))
            elif "empty" not in screening.name_of(node) and not any(
                map(each.has_values_of, known or ())
            ):
                self._unlike.setdefault("values", (node.name, origin))

    def first_unlike(self, differs: str) -> tuple[str, Origin] | None:
        preferred = self._unlike.get("sizes") if differs == "sizes" else None
        return preferred or next(iter(self._unlike.values()), None)

    def watch(self, side: Side, inputs: Sequence[Any]) -> None:
        leaves = copies.of(inputs, True).inputs
        with (
            torch._C._EnableTorchFunction(),
            self,
            modes.same_random_numbers(copies.accelerators(inputs)),
        ):
            side(leaves)


def blame_export(runner: Runner, graph: Captured, run: Run) -> None:
    if (fault := run.fault) is None:
        return

    def job(send: isolation.Send) -> None:
        lines, inputs = Lines(), next(runner.calls(run.model))
        with modes.apart_from_job([]), runner.subject.modes.entered():
            lines.watch(runner.subject.eager, inputs)
            graph.run(copies.of(inputs, True).inputs, lines.visit)
        send(lines.first_unlike(fault.differs))

    fault.stage = "capture"
    for found in filter(None, isolation.run(job, runner.patience).messages):
        fault.node, fault.is_narrowed = found[0], True
