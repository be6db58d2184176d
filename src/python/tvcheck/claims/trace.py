"""What is recorded about one graph while PyTorch compiles it."""

import threading
import weakref
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy
import torch

from ..patching import repeats
from ..patching.coverage import Coverage
from ..runner import notices
from . import origins
from .modules import Module
from .origins import Origin
from .terms import Code, Substituted, Term

# What `id` tells, but with no audit event. `filelock` listens to those, which makes `id` slow.
address: Callable[[Any], int] = object.__hash__


class Claim(NamedTuple):
    expr: Term
    compiled: Term
    given: tuple[Term, ...] | None  # None for what the user's program itself evaluates
    kind: str
    stage: str
    origin: Origin
    path: tuple[Term, ...] = ()  # as its section's


class Condition(NamedTuple):
    term: Term
    stage: str
    origin: Origin


class GraphAsserts(NamedTuple):
    """The asserts in an FX graph, and the data-dependent symbols that it gives a value."""

    conditions: tuple[Condition, ...] = ()
    bound: frozenset[Any] = frozenset()
    bound_in_subgraphs: frozenset[Any] = frozenset()


# The kind of claim whose `compiled` side is known only when all asserts have been emitted.
RUNTIME_CHECK = "run-time check"
UNPAIRED = Code("unpaired", {})  # stands for that side until then


@dataclass
class Section:
    """A stretch of a compile. A cache entry keeps the sections that a hit on it would skip."""

    claims: list[Claim] = field(default_factory=list)
    modules: list[Module] = field(default_factory=list)
    # Promises of the operators that return data-dependent values.
    promises: list[Condition] = field(default_factory=list)
    # The asserts in Inductor's code, which take the place of those in the graph it was given.
    asserts: list[Condition] | None = None
    # Data-dependent symbols that the compiled code gives a value, and those of them in Inductor's.
    bound: set[Any] = field(default_factory=set)
    lowered: set[Any] = field(default_factory=set)
    # Within a branch of `torch.cond`: its FX graph, and later the conditions on which it runs.
    branch: Callable[[], Any] | None = None
    path: tuple[Term, ...] = ()
    # Set where AOTAutograd rebuilds overlapping inputs from one base, at their traced offsets.
    has_merged_inputs: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    incomplete: str | None = None  # why steps are missing
    # Set where Inductor writes `fmod` as an index, and so wants C's remainder from the text.
    has_fmod: bool = False
    seen: set[Hashable] = field(default_factory=set)


class Trace:
    """Lives as long as its ShapeEnv, so it holds nothing that leads back there."""

    def __init__(self, shape_env: Any, stage: str, *parts: str) -> None:
        self.shape_env: Callable[[], Any] = weakref.ref(shape_env)
        self.coverage = Coverage(shape_env, *parts)
        self.compile_id = str(torch._guards.CompileContext.current_compile_id())
        self.stage = stage
        self.is_export = stage == "export"
        self.is_exported_by_dynamo = False
        self.recording = True
        self.section = Section()
        self.sections = [self.section]
        self.first_unchecked = 0
        self.first_of_backend = 0
        self.has_failed_backend = False
        self.fault: str | None = None
        # Set within a rewrite whose claim covers those nested in it.
        self.covered = False
        # Set while Dynamo evaluates an operation or a branch of the program on scalars.
        self.in_program = False
        # Set while PyTorch makes a branch's checks again, outside that branch.
        self.repeats_checks = False
        self.in_autograd = False
        # Whether Inductor got the whole graph, and not only regions of it.
        self.is_lowered_whole = False
        # Gives Inductor's abbreviations (`ps0`) for size expressions. Each subgraph has its own.
        self.abbreviations: Callable[[], dict[Any, Any]] | None = None
        self.graph_asserts = GraphAsserts()
        # For a package: the inequalities that Inductor means to assert, where no assert is emitted.
        self.late_checks: list[Any] | None = None
        self.choices: list[Any] = []
        self.offset_uses: list[Any] = []
        self.program: dict[str, Any] | None = None  # the FX graph as data
        self.node_ids: dict[str, int] = {}  # where that has each node, by name
        # What to run beside eager, or why nothing can be. It is let go at the verdict.
        self.subject: Any = None
        # Gives the call whose gradients wait for a late backward graph.
        self.deferred: Callable[[], Any] = lambda: None
        # Where the program reads a layout, by what it reads and the tensor's storage.
        self.layout_reads: dict[tuple[str, int], Origin] = {}
        # For each cache key looked up: its first section, and the graph's symbolic arguments.
        self.cache_lookups: dict[str, tuple[int, list[Any]]] = {}
        # The code of each shape guard, by the description that the guard tree holds.
        self.guard_code: dict[str, str] = {}
        # Set once the guards are built, and kept for a backward graph that is compiled later.
        self.graph: dict[str, Any] | None = None
        self.entry: Any = None
        self.register()
        weakref.finalize(shape_env, _traces.pop, address(shape_env), None)

    def register(self) -> None:
        """Make this the trace of its ShapeEnv, which a later compile may use again."""
        _traces[address(self.shape_env())] = self
        repeats.forget()

    def is_new(self, key: Hashable) -> bool:
        seen = self.section.seen
        if self.abbreviations is not None:
            key = key, address(self.abbreviations())
        before = len(seen)
        seen.add(key)  # A lookup first would hash each expression twice, in Python.
        return len(seen) > before

    def claim(
        self,
        kind: str,
        expr: Term,
        compiled: Term,
        given: tuple[Term, ...] | None = (),
        origin: Origin | None = None,
    ) -> None:
        if self.is_new((expr, compiled, given)):
            if self.abbreviations is not None:
                expr, compiled = self._in_sizes(expr), self._in_sizes(compiled)
                given = given and tuple(map(self._in_sizes, given))
            origin = origin or origins.current(self.stage)
            self.section.claims.append(Claim(expr, compiled, given, kind, self.stage, origin))

    def new_choice(self) -> Term:
        """A truth value that depends on the contents of tensors."""
        self.choices.append(sympy.Symbol(f"takes_branch_{len(self.choices)}"))
        return self.choices[-1]

    def _in_sizes(self, term: Term) -> Term:
        """`term` with Inductor's abbreviations written out."""
        if self.abbreviations is None or not (table := self.abbreviations()):
            return term
        return Substituted(term, tuple((name.name, size) for name, size in table.items()))

    def condition(self, term: Term) -> Condition:
        return Condition(self._in_sizes(term), self.stage, origins.current(self.stage))

    def skip(self, reason: str, key: Hashable) -> None:
        if self.is_new((reason, key)):
            self.section.skipped[reason] += 1

    def begin_section(self) -> int:
        repeats.forget()
        return self._add(Section())

    def continue_in_section(self) -> int:
        """Like `begin_section`, for one that is never used without the one before.

        It leaves out the claims of that one, most of which AOTAutograd makes again.
        """
        return self._add(Section(seen=self.section.seen))

    def _add(self, section: Section) -> int:
        self.section = section
        self.sections.append(section)
        return len(self.sections) - 1

    def fail(self, error: Exception) -> None:
        self.fault = self.fault or notices.describe(error)
        self.recording = False

    @contextmanager
    def containing_faults(self) -> Iterator[None]:
        """A fault of ours leaves the graph unchecked, and the compile goes on."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    @contextmanager
    def compiling(self, stage: str) -> Iterator[None]:
        """Make this the thread's trace, for the hooks that are handed no ShapeEnv."""
        outer = _thread.trace, self.stage
        _thread.trace, self.stage = self, stage
        try:
            yield
        finally:
            _thread.trace, self.stage = outer


class _Thread(threading.local):
    trace: Trace | None = None


_traces: dict[int, Trace] = {}  # by the address of the ShapeEnv
_thread = _Thread()


def lookup(shape_env: Any) -> Trace | None:
    return _traces.get(address(shape_env))


def of_shape_env(shape_env: Any) -> Trace | None:
    """The trace to record in. Under `suppress_guards` PyTorch only probes, and claims nothing."""
    trace = _traces.get(address(shape_env))
    if trace is None or not trace.recording or shape_env._suppress_guards_tls():
        return None
    return trace


def of_operand(node: Any) -> Trace | None:
    """`of_shape_env` for a SymNode. Dynamo's hook claims an operation of the program as a whole."""
    shape_env: Any = getattr(node, "shape_env", None)
    trace = _traces.get(address(shape_env))
    if trace is None or trace.in_program or not trace.recording or shape_env._suppress_guards_tls():
        return None
    return trace


def of_context(_: Any = None) -> Trace | None:
    """The trace of PyTorch's tracing context, recording or not."""
    context = torch._guards.TracingContext.try_get()
    return lookup(context.fake_mode.shape_env) if context and context.fake_mode else None


def of_thread(_: Any = None) -> Trace | None:
    """Like `of_backend`, recording or not."""
    return _thread.trace


def of_backend(_: Any = None) -> Trace | None:
    """The trace of the graph that a backend is compiling on this thread."""
    trace = _thread.trace
    return trace if trace is not None and trace.recording else None


def of_rewrite(_: Any = None) -> Trace | None:
    """Like `of_backend`, but None where an enclosing claim covers the rewrite."""
    trace = _thread.trace
    return None if trace is None or trace.covered else of_shape_env(trace.shape_env())


def finished(trace: Trace | None) -> Trace | None:
    """The trace, if its graph has had a verdict and nothing more of it is being recorded."""
    return trace if trace is not None and trace.graph and not trace.recording else None
