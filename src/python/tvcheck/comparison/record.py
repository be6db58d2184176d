"""What was observed, as the `comparison` field of a dump. It has no contents of tensors."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..claims import origins
from ..claims.origins import Frame, Origin
from ..dump.assembly import Stacks
from . import made_up, screening
from .runs import Run
from .subject import Subject

Json = dict[str, Any]
SWITCHED_OFF = "TV_CHECK_COMPARE is 0"


@dataclass
class Record:
    graph: Json  # as in a dump
    calls: int = 0
    has_gradients: bool = False
    has_rest: bool = False  # What comes after the last difference was compared too.
    left_out: Counter[str] = field(default_factory=Counter)
    runs: Json = field(default_factory=dict)  # `difference`, `further` and `counterexample`
    # For the report of this process alone:
    contents: str = ""
    warning: str | None = None

    def count(self, run: Run) -> None:
        if run.tried is None:
            self.left_out[run.why_not] += 1
            return
        self.calls += 1
        self.has_gradients |= run.tried.has_gradients
        for reason in sorted(run.tried.left_out):
            self.left_out[reason] = 1

    def keep(
        self,
        name: str,
        subject: Subject,
        run: Run,
        *,
        is_of_rest: bool = False,
        ids: Mapping[str, int] | None = None,
        origin: Origin | None = None,
    ) -> None:
        """`ids` has the place in the dump's `program` of each node."""
        if run.tried is None:
            return
        found, graph = run.tried.difference, subject.graph
        nodes = {each.name: each for each in graph.nodes} if graph else {}
        node, last = nodes.get(found.node), nodes.get(found.last_node)
        origin = origin or (origins.of_node(node) if node is not None else Origin())
        target = screening.name_of(node) if node is not None else ""
        role, place = found.part
        function = Frame(self.graph["file"], self.graph["line"], self.graph["name"])
        fields = {
            "differs": found.differs,
            "of": role,
            "name": str(place) if role == "result" else _source(subject, role, place),
            "eager": found.eager,
            "compiled": found.compiled,
            "wrong_values": found.wrong_values,
            "first_wrong": str(found.first_wrong) if found.first_wrong else None,
            "model": _model(subject, run, node),
            "made_up": subject.has_made_up_data or run.model is not None,
            "rest_alone": is_of_rest or None,
            "node": origin.node,
            "stage": found.stage,
            "stack": Stacks(function).of(_at_users_line(origin)),
            "custom_operator": target
            if found.stage == "shape rule" and screening.is_custom(target)
            else None,
            "narrowed": found.is_narrowed,
            "at": (ids or {}).get(graph.original_names.get(last, "")) if graph else None,
        }
        kept = {key: value for key, value in fields.items() if value is not None}
        self.runs[name] = [*self.runs.get(name, ()), kept] if name == "further" else kept
        self.contents = found.contents

    @property
    def is_refuted(self) -> bool:
        return "difference" in self.runs and self.runs["difference"]["differs"] != "strides"

    def add_to(self, dump: Json) -> None:
        left_out = [{"reason": reason, "count": count} for reason, count in self.left_out.items()]
        optional = {
            "gradients": self.has_gradients,
            "rest_compared": self.has_rest,
            "left_out": left_out,
            **self.runs,
        }
        dump["comparison"] = {"calls": self.calls} | {x: y for x, y in optional.items() if y}
        if self.is_refuted:  # An earlier reader would call it valid.
            dump["requires"] = ["comparison"]


def _at_users_line(origin: Origin) -> Origin:
    """The node is one call of PyTorch's Python API, whose own frames say nothing more."""
    own = [i for i, x in enumerate(origin.stack) if not x.file.startswith(origins.TORCH_FOLDER)]
    return origin._replace(stack=origin.stack[: own[-1] + 1]) if own else origin


def _source(subject: Subject, role: str, place: int) -> str | None:
    if role not in ("input", "gradient"):
        return None
    return subject.sources[place] if place >= 0 else "the inputs"


def _model(subject: Subject, run: Run, node: Any) -> dict[str, int]:
    """Without the weights that the node does not take. Those that bear on it come first."""
    graph = subject.graph
    places = {each: place for place, each in enumerate(graph.placeholders)} if graph else {}
    taken = {places.get(each) for each in node.all_input_nodes} if node is not None else set()
    bearing = {places.get(x) for x in graph.ancestors([node])} if graph and node else set()
    listed = [
        place
        for place, each in enumerate(subject.inputs)
        if place in taken or not made_up.is_weight(subject.sources[place], each)
        if place < len(run.numbers)
    ]
    listed.sort(key=lambda place: (place not in bearing, len(run.numbers[place]) == 1))
    return {name: x for place in listed for name, x in run.numbers[place].items()}
