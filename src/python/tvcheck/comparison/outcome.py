"""One side's run of one call."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch.utils import _pytree as pytree

from .. import TranslationValidationError
from . import copies, screening
from .subject import LeftOutError, Side, Subject


class Part(NamedTuple):
    role: str  # "result", "input" or "gradient"
    place: int


@dataclass
class Outcome:
    values: dict[Part, Any] = field(default_factory=dict)
    error: Exception | None = None
    backward_error: Exception | None = None
    # The places of the results that the gradients start from.
    seeded: tuple[int, ...] = ()
    uncompiled_backwards: int = 0


class Gradients(NamedTuple):
    """Which gradients to take."""

    of_results: tuple[int, ...] | None = None  # None for all that have one
    # How many backward graphs may be compiled on the way. PyTorch compiles one for the manner in
    # which it is first called, so as a rule the job's own call has to come first.
    may_compile: int = 0


def observe(
    subject: Subject,
    side: Side,
    inputs: Sequence[Any],
    gradients: Gradients | None,
    watch: AbstractContextManager[Any] | None = None,
) -> Outcome:
    outcome = Outcome()
    made = copies.of(inputs, subject.restrides, subject.shared)
    made.leaves.update(enumerate(subject.parameters, len(inputs)))
    with subject.modes.entered(), watch or nullcontext():
        try:
            results = _leaves(side(list(made.inputs)))
        except Exception as error:
            _check_cause(error)
            outcome.error = error.with_traceback(None)
            return outcome
        if gradients is not None and made.leaves:
            _differentiate(outcome, results, made, gradients)
    outcome.values |= {Part("result", i): _detached(x) for i, x in enumerate(results)}
    for place, (before, after) in enumerate(zip(inputs, made.inputs, strict=True)):
        if isinstance(before, torch.Tensor):
            is_same = place in subject.shared or copies.are_same(before, after)
            outcome.values[Part("input", place)] = before if is_same else after.detach()
    return outcome


def _check_cause(error: Exception) -> None:
    if isinstance(
        error, (LeftOutError, TranslationValidationError, torch._dynamo.exc.TorchDynamoException)
    ):
        raise error
    if isinstance(error, (torch.OutOfMemoryError, MemoryError)) or "can't allocate" in str(error):
        raise LeftOutError("there was not enough memory") from None


def _leaves(result: Any) -> list[Any]:
    return list(pytree.tree_leaves(result))


def _detached(value: Any) -> Any:
    return value.detach() if isinstance(value, torch.Tensor) and value.requires_grad else value


def _differentiate(
    outcome: Outcome, results: list[Any], made: copies.Copies, wanted: Gradients
) -> None:
    outcome.seeded = tuple(
        place
        for place, each in enumerate(results)
        if isinstance(each, torch.Tensor) and each.requires_grad and screening.is_plain_tensor(each)
        if wanted.of_results is None or place in wanted.of_results
    )
    roots = [results[place] for place in outcome.seeded]
    if (uncompiled := _uncompiled_backwards(roots)) > wanted.may_compile:
        outcome.uncompiled_backwards = uncompiled
        return
    found: Sequence[Any] = [None] * len(made.leaves)
    if roots:
        seeds = list(map(_seed, outcome.seeded, roots))
        try:
            found = torch.autograd.grad(roots, list(made.leaves.values()), seeds, allow_unused=True)
        except Exception as error:
            _check_cause(error)
            outcome.backward_error = error.with_traceback(None)
            return
    for (place, leaf), gradient in zip(made.leaves.items(), found, strict=True):
        zeros = leaf.new_zeros(()).expand(leaf.size())
        outcome.values[Part("gradient", place)] = zeros if gradient is None else gradient


def _seed(place: int, result: torch.Tensor) -> torch.Tensor:
    """Equal numbers would hide a gradient that is misplaced, and sum to nothing after a softmax."""
    with torch._C._DisableTorchDispatch():
        generator = torch.Generator().manual_seed(place)
        kind = torch.complex64 if result.is_complex() else torch.float32
        numbers = torch.randn(result.size(), generator=generator, dtype=kind, device="cpu")
        return numbers.to(result.device, result.dtype)


def _uncompiled_backwards(roots: Sequence[torch.Tensor]) -> int:
    seen, pending = set(), [each.grad_fn for each in roots]
    while pending:
        if (node := pending.pop()) is not None and node not in seen:
            seen.add(node)
            pending += (following for following, _ in node.next_functions)
    functions = {getattr(node, "_forward_cls", None) for node in seen}
    return sum(getattr(each, "compiled_bw", True) is None for each in functions)
