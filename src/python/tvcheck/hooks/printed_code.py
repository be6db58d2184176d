"""Sets each expression against the C++, Python or Triton text that Inductor prints for it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sympy
import torch

from ..claims import masks
from ..claims.terms import Code, Substituted, Term, UnsupportedTermError, apply, loop_ranges
from ..claims.trace import Trace, of_backend
from ..patching.handlers import Steps, after, around
from ..text import c_code, python_code, triton_code
from ..text.printer import Printer, is_float_symbol

_KINDS = {
    "CppPrinter": "printed C++",
    "PythonPrinter": "printed Python",
    "TritonPrinter": "printed Triton",
}


class _Codegen(threading.local):
    # The ranges and masks around the code being generated; None outside a loop body.
    given: tuple[Term, ...] | None = None
    # The sizes that the current kernel takes as arguments, and their names (`ks0`) inside it.
    kernel_sizes: dict[Any, str] | None = None
    block: Any = None
    captured: list[Term] | None = None
    is_printing = False


_codegen = _Codegen()


@contextmanager
def _setting(name: str, value: Any) -> Iterator[Any]:
    outer = getattr(_codegen, name)
    setattr(_codegen, name, value)
    try:
        yield value
    finally:
        setattr(_codegen, name, outer)


def capturing() -> Any:
    """A context that gives the list of the terms printed within it, as their text means them."""
    return _setting("captured", [])


def _trace_of_printer(printer: Any) -> Trace | None:
    is_inductors = type(printer).__module__.startswith("torch._inductor")
    return of_backend() if is_inductors and not _codegen.is_printing else None


@around(of_backend)
def around_loop_body(_: Trace, node: Any, index_vars: Any) -> Steps:
    with _setting("given", loop_ranges(node.ranges_from_index_vars(index_vars))):
        yield


@around(of_backend)
def around_block(_: Trace, block: Any) -> Steps:
    given = _codegen.given
    if given is not None:
        given += masks.of_block(block)
    with _setting("given", given), _setting("block", block):
        yield


@after(of_backend)
def note_fmod(trace: Trace, result: Any, dividend: Any) -> None:
    if result is not NotImplemented and not sympy.sympify(dividend.expr).is_nonnegative:
        trace.section.has_fmod = True


@after(of_backend)
def note_kernel_sizes(_: Trace, __: str, arguments: Any) -> None:
    _codegen.kernel_sizes = arguments.sizevars


@around(_trace_of_printer)
def around_print(trace: Trace, printer: Any, expr: Any) -> Steps:
    if not isinstance(expr, sympy.Basic) or (expr.is_Atom and not expr.is_Float):
        return
    with _setting("is_printing", True):
        text = yield
    try:
        _record(trace, printer, expr, text)
    except UnsupportedTermError as error:
        trace.skip(str(error), text)
        if _codegen.captured is not None:
            _codegen.captured.append(expr)


def _record(trace: Trace, printer: Any, expr: Any, text: str) -> None:
    if (kind := _KINDS.get(type(printer).__name__)) is None:
        raise UnsupportedTermError(f"code printed by {type(printer).__name__}")
    is_c = kind == "printed C++"
    sizes = tuple(
        (name, size) for size, name in (_codegen.kernel_sizes or {}).items() if name in text
    )
    given = _codegen.given
    # C's remainder is wrong for a negative index, which is harmless where the value goes unused.
    truncates = is_c and "%" in text
    if truncates and trace.section.has_fmod:
        raise UnsupportedTermError("a remainder in C++ code that may stand for `fmod`")
    if truncates and given is not None:
        node = getattr(torch._inductor.virtualized.V.interpreter, "current_node", None)
        given += masks.of_value(_codegen.block, node)
    if not trace.is_new((expr, text, sizes, given)) and _codegen.captured is None:
        return
    symbols = {symbol.name: symbol for symbol in expr.free_symbols}
    values = {**symbols, **dict(sizes)}
    if kind != "printed Python":
        variables = {name: (value, _is_float(value)) for name, value in values.items()}
        meaning = (c_code if is_c else triton_code).translate(text, variables)
        # Where a float is wanted, a kernel converts an integer unasked.
        if not expr.is_integer and Printer({}).text(expr).is_float:
            meaning = apply("float", meaning)
    else:
        meaning = _read_python(text, values)
    if _codegen.captured is not None:
        _codegen.captured.append(meaning)
        return
    if truncates and given is None and any(name.startswith("x") for name in symbols):
        raise UnsupportedTermError("a remainder printed outside its loop body")
    trace.claim(kind, Substituted(expr, sizes), meaning, _for_lanes(given or (), symbols))


def _is_float(value: Any) -> bool:
    return isinstance(value, sympy.Symbol) and is_float_symbol(value)


def _read_python(text: str, values: dict[str, Any]) -> Code:
    def require_known(name: str) -> str:
        if name not in values:
            raise UnsupportedTermError("Python code with a name that is no symbol")
        return name

    try:
        return Code(python_code.rewrite_inputs(text, values, require_known), values)
    except SyntaxError:
        raise UnsupportedTermError("Python code that is no expression") from None


def _for_lanes(given: tuple[Term, ...], symbols: dict[str, Any]) -> tuple[Term, ...]:
    """A vector kernel reaches element `x0 + x0_inner`, so ranges and masks are about that sum."""
    lanes = tuple(
        (outer, apply("+", symbols[outer], symbol))
        for name, symbol in sorted(symbols.items())
        if (outer := name.removesuffix("_inner")) != name and outer in symbols
    )
    return tuple(Substituted(condition, lanes) for condition in given) if lanes else given
