"""Runs both sides on one call, and says what differs."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import torch

from . import judging, modes, screening
from .judging import Suspect
from .outcome import Gradients, Outcome, Part, observe
from .probes import Probe
from .subject import LeftOutError, Subject

REJECTED = "a made-up input that eager rejects"
_PATIENCE = 16
_LONGEST_MESSAGE = 300


class RejectedError(LeftOutError):
    """Eager does not take an input that was made up."""


@dataclass
class Difference:
    """Plain values, so that a forked process can send it."""

    differs: str
    part: Part
    eager: str
    compiled: str
    wrong_values: int | None = None
    first_wrong: list[int] | None = None
    # Values and messages, which are for the user's eyes and for no dump.
    contents: str = ""
    node: str | None = None  # its name in the captured graph
    stage: str | None = None
    is_narrowed: bool = False
    last_node: str | None = None  # that is needed to show it
    odd_strides: tuple[str, ...] = ()  # the nodes whose shape rules gave other strides

    @property
    def is_fault(self) -> bool:
        return self.differs not in ("nothing", "strides")


@dataclass
class Tried:
    difference: Difference
    left_out: set[str] = field(default_factory=set)
    has_gradients: bool = False
    uncompiled_backwards: int = 0


@dataclass
class Trial:
    subject: Subject
    inputs: Sequence[Any]
    is_made_up: bool = False
    gradients: Gradients | None = field(default_factory=Gradients)
    patience: int = _PATIENCE
    # Called between the two sides, with whether eager raised.
    between: Callable[[bool], None] = lambda _: None

    def run(self) -> Tried:
        subject, graph = self.subject, self.subject.graph
        gradients = self.gradients if subject.with_gradients else None
        eager = self._observe(subject.eager, gradients)
        failed_node, broken = (graph.failed_node, graph.broken_rules) if graph else (None, [])
        if eager.error is not None and self.is_made_up:
            raise RejectedError(REJECTED)
        if eager.error is not None and not _is_programs_error(eager.error, failed_node, subject):
            raise LeftOutError(f"the graph cannot run eagerly ({type(eager.error).__name__})")
        if graph is not None and graph.changes_attributes and not subject.has_own_state:
            raise LeftOutError("the graph changes tensors that are not among its inputs")
        tried = Tried(Difference("nothing", Part("call", 0), _summary(eager), ""))
        tried.left_out |= judging.uncomparable(eager)
        if eager.backward_error is not None:
            tried.left_out.add("gradients that eager cannot compute")
            gradients = None
        gradients = gradients and gradients._replace(of_results=eager.seeded)
        self.between(eager.error is not None)
        compiled = self._observe(subject.compiled, gradients, modes.poisoned_heap())
        tried.uncompiled_backwards = compiled.uncompiled_backwards
        tried.has_gradients = bool(eager.seeded) and any(
            x.role == "gradient" for x in compiled.values
        )
        tried.difference.compiled = _summary(compiled)
        if subject.is_whole and graph is not None:
            failed_node, broken = graph.failed_node, graph.broken_rules
        found = [each for each in _suspects(eager, compiled) if not subject.excuses(each.part)]
        suspect = self._worst(found, gradients, tried)
        if suspect is not None:
            tried.difference = _describe(suspect)
            self._place(tried.difference, failed_node, broken)
        rule = next((each for each in broken if each.is_of_sizes), None)
        if rule is not None and subject.checks_rules:
            _blame_rule(tried.difference, rule)
        return tried

    def _observe(self, side: Any, gradients: Gradients | None, watch: Any = None) -> Outcome:
        with modes.same_random_numbers(self.subject.accelerators):
            return observe(self.subject, side, self.inputs, gradients, watch or nullcontext())

    def _worst(
        self, found: list[Suspect], gradients: Gradients | None, tried: Tried
    ) -> Suspect | None:
        def probe(number: int) -> tuple[Probe, Outcome]:
            mode = Probe(number, self.subject.accelerators)

            def shaken(inputs: list[Any]) -> Any:
                mode.shake_inputs(inputs, self.subject.shared)
                return self.subject.eager(inputs)

            needs_gradients = any(each.part.role == "gradient" for each in found)
            # Some operators leave a part of their results unwritten.
            with modes.poisoned_heap() if number % 2 else nullcontext():
                return mode, self._observe(shaken, gradients if needs_gradients else None, mode)

        faults = [each for each in found if each.differs != "strides"]
        faults, left_out = judging.unexplained(faults, probe, self.patience)
        tried.left_out |= left_out
        return next(itertools.chain(faults, (x for x in found if x.differs == "strides")), None)

    def _place(self, difference: Difference, failed_node: Any, broken: Sequence[Any]) -> None:
        """As near as is known without another compile."""
        if (graph := self.subject.graph) is None:
            return
        difference.odd_strides = tuple(each.node.name for each in broken)
        results = graph.result_nodes()
        role, place = difference.part
        node = failed_node
        if node is None and role == "result" and place < len(results):
            node = results[place]
        elif node is None and role in ("input", "gradient") and place < len(graph.placeholders):
            node = next(iter(graph.placeholders[place].users), None)
        if not isinstance(node, torch.fx.Node):
            return
        difference.node, difference.is_narrowed = node.name, failed_node is not None
        if difference.differs == "strides":
            ancestors = graph.ancestors([node])
            first = next((each.node for each in broken if each.node in ancestors), None)
            is_rule = any(each.node is node for each in broken)
            difference.stage = "shape rule" if is_rule else "backend"
            difference.node = first.name if is_rule and first is not None else node.name


def _is_programs_error(error: Exception, node: Any, subject: Subject) -> bool:
    """A kernel that eager lacks, or an operator that is only meant to be compiled, is none."""
    if isinstance(error, NotImplementedError) or "not implemented for" in str(error):
        return False
    if subject.is_whole:
        return True
    name = screening.name_of(node) if node is not None else ""
    is_plain = bool(name) and not name.startswith(("torch.ops.higher_order", "torch._dynamo"))
    return is_plain and isinstance(error, (RuntimeError, IndexError, ValueError, ArithmeticError))


def _suspects(eager: Outcome, compiled: Outcome) -> list[Suspect]:
    if eager.error is not None and compiled.error is not None:
        return []
    if eager.error is not None or compiled.error is not None:
        return [Suspect(Part("call", 0), "raises", eager.error, compiled.error)]
    found = list(judging.suspects(eager, compiled))
    if compiled.backward_error is not None:
        found.append(Suspect(Part("gradient", -1), "raises", None, compiled.backward_error))
    return found


def _blame_rule(difference: Difference, rule: Any) -> None:
    if not difference.is_fault:
        difference.differs, difference.part = "sizes", Part("node", 0)
        difference.eager = shape_of(rule.real)
        difference.compiled = f"{_dtype(rule.real)}{rule.sizes}"
    else:
        gives = f"The operator gives sizes {list(rule.real.size())}, and its rule {rule.sizes}."
        difference.contents = f"{gives}\n{difference.contents}".strip()
    difference.node = difference.last_node = rule.node.name
    difference.stage, difference.is_narrowed = "shape rule", True


def _dtype(tensor: torch.Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def shape_of(value: Any) -> str:
    if isinstance(value, torch.Tensor) and screening.is_plain_tensor(value):
        return f"{_dtype(value)}{list(value.size())}"
    return type(value).__name__


def _summary(outcome: Outcome) -> str:
    if outcome.error is not None:
        return _ending(outcome.error)
    results = [shape_of(value) for part, value in outcome.values.items() if part.role == "result"]
    return ", ".join(results[:3] + ["..."] * (len(results) > 3)) or "returns"


def _ending(error: Exception | None) -> str:
    return "returns" if error is None else f"raises {type(error).__name__}"


def _describe(suspect: Suspect) -> Difference:
    eager, compiled = suspect.eager, suspect.compiled
    found = Difference(suspect.differs, suspect.part, shape_of(eager), shape_of(compiled))
    if suspect.differs == "raises":
        found.eager, found.compiled = _ending(eager), _ending(compiled)
        message = " ".join(str(eager or compiled).split())[:_LONGEST_MESSAGE]
        found.contents = f"{'Eager' if eager else 'The compiled graph'} says: {message}"
    elif suspect.part.role == "call":
        found.eager, found.compiled = f"{eager} results", f"{compiled} results"
    elif suspect.differs == "strides":
        found.eager += f", strides {list(eager.stride())}"
        found.compiled += f", strides {list(compiled.stride())}"
    elif suspect.differs == "bounds":
        held = compiled.untyped_storage().nbytes() // compiled.element_size()
        found.compiled += f", strides {list(compiled.stride())}, storage {held}"
    elif suspect.differs == "values":
        flat = suspect.wrong.flatten().to(torch.uint8).argmax()
        first = (
            [int(each) for each in torch.unravel_index(flat, eager.size())] if eager.dim() else []
        )
        found.wrong_values, found.first_wrong = suspect.count, first
        want, got = (_number(each[tuple(first)].item()) for each in (eager, compiled))
        lead = f"At {first}, eager" if first else "Eager"
        found.contents = f"{lead} gives {want} and the compiled graph {got}."
    return found


def _number(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, (float, complex)) else str(value)
