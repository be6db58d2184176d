"""Keeps what is needed to run a graph beside eager, until its claims have been checked."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from ..claims.trace import Trace, lookup
from ..comparison import isolation, screening, whole
from ..comparison.captured import Captured, Numbers
from ..comparison.deferred import Deferred
from ..comparison.subject import NOT_YET, LeftOutError, Subject
from ..dump import export_entry
from ..patching.handlers import Steps, around
from ..program import compiler
from ..runner import settings
from . import uncheckable


def _is_wanted() -> bool:
    options = settings.read()
    return options.checks and options.compares != "0"


@contextmanager
def _or_reason(trace: Trace) -> Iterator[None]:
    """The claims do not depend on any of this, so no fault here costs more than the comparison."""
    try:
        yield
    except LeftOutError as reason:
        trace.subject = str(reason)
    except Exception as error:
        trace.subject = isolation.failure(error)


def _of_graph(module: Any, inputs: Sequence[Any], **fields: Any) -> Subject:
    screening.check_inputs([each for each in inputs if isinstance(each, torch.Tensor)])
    graph = Captured(module)
    shared = (i for i, x in enumerate(graph.placeholders) if screening.is_large_and_only_read(x))
    sources = list(map(graph.source, graph.placeholders))
    return Subject(
        graph, list(inputs), sources, graph.run, graph.run, shared=frozenset(shared), **fields
    )


@around(lambda graph: lookup(graph.shape_env))
def around_backend(trace: Trace, output: Any, module: Any, inputs: Sequence[Any]) -> Steps:
    if trace.is_export or trace.graph is not None or not _is_wanted():
        return
    subject = None
    with _or_reason(trace):
        subject = _of_frame(output, module, inputs)
    compiled = yield
    if subject is not None:
        subject.compiled = lambda inputs: compiled(*inputs)
        trace.subject = subject


def _of_frame(output: Any, module: Any, inputs: Sequence[Any]) -> Subject:
    if uncheckable.is_accounted_for():
        raise LeftOutError("a graph that is captured now and compiled later, as by aot_compile")
    backend = compiler.arguments_for(output.compiler_fn)
    if compiler.records_cuda_graphs(backend) and any(getattr(x, "is_cuda", False) for x in inputs):
        raise LeftOutError("the graph becomes a CUDA graph, which would keep the copies' addresses")
    subject = _of_graph(module, inputs, backend=backend)
    if not isinstance(backend["backend"], str):
        subject.needs_fork = "a backend that is not PyTorch's own"
    autograd = torch._dynamo.compiled_autograd
    if autograd.in_compiled_autograd_region:
        raise LeftOutError("the graph is compiled autograd's")
    if autograd.compiled_autograd_enabled or torch._dynamo.config.compiled_autograd:
        subject.with_gradients = False
    numbers = Numbers(module.graph.find_nodes(op="placeholder"), inputs)
    subject.inputs = [_real(each, numbers) for each in inputs]
    return subject


def _real(value: Any, numbers: Numbers) -> Any:
    """The backend is given each symbolic number in place of the caller's."""
    if not isinstance(value, (torch.SymInt, torch.SymFloat, torch.SymBool)):
        return value
    real = numbers.value(value) if isinstance(value, torch.SymInt) else None
    if real is None and (real := value.node.hint) is None:
        raise LeftOutError("an input is a number whose value the trace does not know")
    return value.node.pytype(real)


def note_late_backward(trace: Trace, deferred: Deferred | None, start: float) -> None:
    trace.subject = "the gradients of a graph whose own call was not compared"
    if deferred is not None:
        with _or_reason(trace):
            trace.subject = deferred.subject(start) or NOT_YET


def note_export(trace: Trace, module: Any, program: Any) -> None:
    if not _is_wanted():
        return
    with _or_reason(trace):
        call = whole.Call(*program.example_inputs)
        exported = program.module()
        subject = _of_graph(exported, call.leaves, is_whole=True, has_own_state=True)
        subject.sources = export_entry.sources(program, exported)
        subject.eager = whole.as_in_export(call.side(module, module))
        subject.shared, subject.needs_fork = frozenset(), "an exported module's own Python"
        subject.with_gradients, subject.takes_dense_inputs = False, True
        trace.subject = subject


def around_package(trace: Trace, module: Any, inputs: Sequence[Any]) -> Steps:
    """Not a handler: the one that checks a package's claims goes through it."""
    subject = None
    if _is_wanted():
        with _or_reason(trace):
            subject = _of_graph(module, inputs, backend={"backend": "inductor"}, has_own_state=True)
    files = yield
    if subject is not None and subject.graph is not None:
        with _or_reason(trace):
            subject.compiled = _package_runner(files, subject.graph, inputs)
            subject.with_gradients, subject.takes_dense_inputs = False, True
            subject.modes = subject.modes._replace(has_grad=False)
            # A library cannot be unloaded, and one that is loaded twice shares its constants.
            subject.needs_fork = "a package"
            trace.subject = subject


def _package_runner(
    files: Any, graph: Captured, inputs: Sequence[Any]
) -> Callable[[list[Any]], Any]:
    listed = files if isinstance(files, list) else [files]
    libraries = [each for each in listed if isinstance(each, str) and each.endswith(".so")]
    if not libraries or not all(
        isinstance(each, str) and not each.endswith(".blob") for each in listed
    ):
        raise LeftOutError("the package has no library that holds its weights")
    runs = 0

    @functools.cache
    def loaded() -> Any:
        kind = next(
            (x.device.type for x in inputs if isinstance(x, torch.Tensor) and not x.is_cpu), "cpu"
        )
        runner = getattr(torch._C._aoti, f"AOTIModelContainerRunner{kind.capitalize()}")
        return runner(libraries[0], 1, *[kind] * (kind != "cpu"))

    def run(leaves: list[Any]) -> Any:
        nonlocal runs
        if (runs := runs + 1) > 1 and graph.changes_attributes:
            raise LeftOutError("later inputs to a package that changes its own buffers")
        try:
            runner = loaded()
        except Exception as error:
            raise LeftOutError(f"the package does not load here ({type(error).__name__})") from None
        return runner.run([each for each in leaves if isinstance(each, torch.Tensor)])

    return run
