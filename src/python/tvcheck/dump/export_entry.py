"""Reads an exported program's inputs, and the checks that its module makes on them."""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any
from unittest import mock

import torch
from torch.utils import _pytree as pytree

from ..claims import scalars
from ..claims.terms import Term, apply, is_finite, value_range
from ..patching import versions
from ..text.printer import Printer
from .entry import Binding, Entry, Guard, Input, dimensions

# Export traces every dynamic size as at least this, and lets smaller ones in all the same.
_LEAST_TRACED_SIZE = 2
_UNCHECKED_LEAST_SIZE = "torch.export traces with it, and does not check it"


def shape_env_of(graph: Any) -> Any:
    values = [scalars.example_value(node) for node in graph.nodes]
    fake_mode = torch._guards.detect_fake_mode(values)
    return fake_mode and fake_mode.shape_env


def read(program: Any, shape_env: Any) -> Entry:
    entry = Entry()
    module, guard_code = _module_and_guard_code(program)
    checked, others = _read_inputs(entry, program, module)
    entry.name_symbols(checked)
    entry.name_symbols(list(entry.inputs.values()))
    # The module checks its inputs against their expressions as they stand after the trace.
    checked = [each._replace(traced_as=shape_env.replace(each.traced_as)) for each in checked]
    _bind(entry, checked)
    _limit_inner_steps(entry, checked, shape_env, checks_decisions=guard_code is not None)
    if guard_code is None:
        entry.guards += _hook_checks(entry, checked, program.range_constraints)
    else:
        about_others = tuple(f"{source} " for source in others)
        on_numbers = (code for code in guard_code if not code.startswith(about_others))
        entry.guards += filter(None, map(entry.read_guard, on_numbers))
    entry.dropped_guards = [
        Guard(f"{_LEAST_TRACED_SIZE} <= {each.source}", (each.source,), _UNCHECKED_LEAST_SIZE)
        for each in checked
        if each.role == "size" and each.traced_as.free_symbols
    ]
    return entry


def _read_inputs(entry: Entry, program: Any, module: Any) -> tuple[list[Input], list[str]]:
    """Returns the numbers that the module checks, and the sources of strings and the like."""
    checked: list[Input] = []
    others = []
    for source, node in zip(
        sources(program, module), module.graph.find_nodes(op="placeholder"), strict=True
    ):
        value = scalars.example_value(node)
        if isinstance(value, torch.Tensor):
            added = [entry.add(*dimension) for dimension in dimensions(source, value)]
            checked += [each for each in added if each is not None and each.role == "size"]
        elif scalars.is_plain(value) and not isinstance(value, bool):
            checked += filter(None, [entry.add(source, "scalar", value)])
        else:
            others.append(source)
    return checked, others


def _limit_inner_steps(
    entry: Entry, checked: list[Input], shape_env: Any, *, checks_decisions: bool
) -> None:
    """The exported graph calls the operators, which decide anew what the module leaves open."""
    sizes = _symbols(each.traced_as for each in checked if each.role == "size")
    given: list[Term] = [apply("<=", _LEAST_TRACED_SIZE, each) for each in sizes]
    # Strides, offsets and the sizes of a view's base.
    as_made = (entry.inputs[each.source] for each in checked)
    passed = _symbols(each.traced_as for each in (*checked, *as_made))
    layout = {
        symbol
        for symbol, origins in shape_env.var_to_sources.items()
        if symbol not in passed and not all(each.is_ephemeral() for each in origins)
    }
    for symbol in sorted(layout, key=str):
        bounds = shape_env.var_to_range[symbol]
        given += value_range(symbol, bounds.lower, bounds.upper)
    decisions = [
        guard.expr
        for guard in shape_env.guards
        if not (checks_decisions and layout.isdisjoint(guard.expr.free_symbols))
    ]
    if decisions:
        # As an operand the long conjunction gets a name, and is written once.
        given.append(apply("and", apply("and", *decisions)))
        entry.skipped["a decision that an exported operator makes anew as it runs"] = len(decisions)
    entry.inner_given = tuple(given)


def _symbols(exprs: Iterable[Any]) -> list[Any]:
    return sorted({symbol for expr in exprs for symbol in expr.free_symbols}, key=str)


def _module_and_guard_code(program: Any) -> tuple[Any, list[str] | None]:
    compiler = versions.export_guard_compiler()
    if compiler is None:
        return program.module(), None
    with mock.patch.object(*compiler, wraps=getattr(*compiler)) as spy:
        module = program.module()
    return module, spy.call_args.args[0] if spy.called else None


def sources(program: Any, module: Any) -> list[str]:
    args, kwargs = program.example_inputs
    call = inspect.signature(module.forward).bind(*args, **kwargs)
    call.apply_defaults()
    return [f"L{pytree.keystr(path)}" for path, _ in pytree.tree_leaves_with_path(call.arguments)]


def _bind(entry: Entry, checked: list[Input]) -> None:
    known = set(entry.sources)
    for each in checked:
        if entry.sources.get(each.traced_as) == each.source:
            continue
        if each.traced_as.free_symbols <= known:
            entry.bindings.append(Binding(each))
        else:
            # With `2 * Dim("n")` alone no input is `n`. This one defines it.
            known |= each.traced_as.free_symbols
            entry.trusted.append((Binding(each), "the declared form of a derived dimension"))


def _hook_checks(entry: Entry, checked: list[Input], ranges: dict[Any, Any]) -> Iterator[Guard]:
    """What the module's forward pre-hook checks, where the checks are not text."""
    printer = Printer({})
    for each in checked:
        conditions = []
        if (
            len(each.traced_as.free_symbols) <= 1
            and entry.sources.get(each.traced_as) != each.source
        ):
            conditions.append(f"== {printer.text(each.traced_as).code}")
        if (bounds := ranges.get(each.traced_as)) is not None:
            if is_finite(bounds.lower) and bounds.lower > _LEAST_TRACED_SIZE:
                conditions.append(f">= {bounds.lower}")
            if is_finite(bounds.upper):
                conditions.append(f"<= {bounds.upper}")
        yield from (Guard(f"{each.source} {condition}", (each.source,)) for condition in conditions)
