"""Reads a frame's inputs from Dynamo, and its guards from the guard tree that really runs."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from ..claims.origins import Origin
from ..claims.trace import Trace
from ..patching import versions
from ..recompiles import guard_tree
from . import offsets
from .entry import Binding, Entry, Guard, Input, dimensions, storage_key

_TENSOR_GUARD = re.compile(
    r"check_tensor\((.+?), [^,]+, DispatchKeySet\(.*?, size=(\[[^\]]*\]), stride=(\[[^\]]*\])\)"
)
# An item of a dict or an attribute, but no variable of the frame itself.
_IN_DICT = re.compile(r"(?<!^L)(\[\D[^\[]*\]|\.\w+)$")
# Where duck sizing gave several inputs one symbol, it stands for the one most surely guarded.
_ROLE_ORDER = ("size", "scalar", "stride", "offset")


def read(trace: Trace, installed: Any, unfiltered: Any) -> Entry:
    """`installed` and `unfiltered` are the guard managers after and before `guard_filter_fn`."""
    entry = Entry()
    tensors, weights, wrappers = _read_inputs(entry, trace.shape_env())
    kept = _GuardTree(entry, trace, installed)
    built = kept if unfiltered is installed else _GuardTree(entry, trace, unfiltered)
    entry.guards = list(kept.guards.values())
    entry.dropped_guards = [
        guard for code, guard in built.guards.items() if code not in kept.guards
    ]
    if unguarded := len(weights & (built.matched - kept.matched)):
        entry.skipped["the shape of a parameter or buffer whose guard was dropped"] = unguarded

    # Dynamo also tracks tensors that the graph never takes, such as the base of a view.
    taken = [each for name in tensors if name in built.matched for each in tensors[name]]
    # A subclass derives its outer shape from its inner tensors by rules that no guard states.
    guarded = {source for guard in built.guards.values() for source in guard.sources}
    derived = {
        each.source for name in wrappers for each in tensors[name] if each.role != "offset"
    } - guarded
    taken = [each for each in taken if each.source not in derived]
    if derived:
        entry.skipped["the outer shape of a tensor subclass"] = len(wrappers)
    passed = taken + [each for each in entry.inputs.values() if each.role == "scalar"]
    entry.name_symbols(sorted(passed, key=lambda each: _ROLE_ORDER.index(each.role)))
    entry.name_symbols(list(entry.inputs.values()))
    for each in passed:
        if each.traced_as is not None and entry.sources.get(each.traced_as) != each.source:
            _bind(entry, each, trace.layout_reads.get((each.role, each.storage or 0)))
    unmatched = (each for name in tensors if name not in built.matched for each in tensors[name])
    _trust_fixed_shapes(entry, unmatched, trace.shape_env())
    offsets.bind(trace, entry)
    entry.premises += _skippable_guards(installed)
    return entry


def _skippable_guards(manager: Any) -> Iterator[str]:
    setting = torch._dynamo.config.skip_tensor_guards_with_matching_dict_tags
    if not setting or not versions.dict_tags_hide_tensors(setting):
        return
    hidden = [
        each.get_source()
        for each in guard_tree.managers(manager.root)
        if _IN_DICT.search(each.get_source()) and not each.get_child_managers()
        if any(type(leaf).__name__ == "TENSOR_MATCH" for leaf in each.get_leaf_guards())
    ]
    if hidden:
        others = f" and {len(hidden) - 1} more" if len(hidden) > 1 else ""
        yield (
            f"no tensor in a dict or module ({hidden[0]}{others}) changes its shape in place, "
            "since this PyTorch then skips its guard (skip_tensor_guards_with_matching_dict_tags)"
        )


def _trust_fixed_shapes(entry: Entry, unmatched: Iterable[Input], shape_env: Any) -> None:
    """Shape guards leave constants to TENSOR_MATCH, which a tensor guarded by identity lacks."""
    for each in unmatched:
        names_symbol = entry.sources.get(each.traced_as) == each.source
        if names_symbol and each.hint is not None and shape_env.replace(each.traced_as).is_Number:
            reason = "the shape of a tensor that has no shape guard, such as an optimizer's state"
            entry.trusted.append((Binding(each._replace(traced_as=each.hint)), reason))


def _read_inputs(entry: Entry, shape_env: Any) -> tuple[dict[str, list[Input]], set[str], set[str]]:
    """Returns each tensor's inputs, the static weights left out, and the wrapper subclasses."""
    tensors: dict[str, list[Input]] = {}
    weights, wrappers = set(), set()

    def add_tensor(name: str, tensor: Any) -> None:
        storage = storage_key(tensor)
        added = (entry.add(*dimension, storage) for dimension in dimensions(name, tensor))
        tensors[name] = list(filter(None, added))
        if is_traceable_wrapper_subclass(tensor):
            wrappers.add(name)
            for attribute in tensor.__tensor_flatten__()[0]:
                if isinstance(inner := getattr(tensor, attribute), torch.Tensor):
                    add_tensor(f"{name}.{attribute}", inner)
        if tensor.layout == torch.jagged:
            inner_sizes = {
                each.traced_as for key in tensors if key != name for each in tensors[key]
            }
            entry.jagged |= {each.traced_as for each in tensors[name]} - inner_sizes

    for tracked in shape_env.tracked_fakes or ():
        name, value = versions.source_name(tracked.source), tracked.fake
        if not isinstance(value, torch.Tensor):
            entry.add(name, "scalar", value)
        elif _is_static_weight(name, value):
            weights.add(name)
        else:
            add_tensor(name, value)
    replaced = shape_env.replacements.items()
    entry.jagged |= {symbol for symbol, value in replaced if value.free_symbols & entry.jagged}
    return tensors, weights, wrappers


def _is_static_weight(name: str, tensor: Any) -> bool:
    is_weight = (
        isinstance(tensor, torch.nn.Parameter) or "._buffers[" in name or "._parameters[" in name
    )
    return is_weight and not tensor._has_symbolic_sizes_strides


def _bind(entry: Entry, each: Input, read_at: Origin | None) -> None:
    if read_at is not None:
        entry.bindings.append(Binding(each, read_at))
    elif each.role == "stride" and any(
        each.source in guard.sources for guard in entry.dropped_guards
    ):
        # Operators follow the strides that they are given, and Inductor's code asserts its own.
        entry.trusted.append((Binding(each), "the traced layout, whose guard was dropped"))
    elif each.role != "offset":  # Kernels get a pointer past the offset.
        entry.bindings.append(Binding(each))


class _GuardTree:
    """The conditions on numbers in one guard manager."""

    def __init__(self, entry: Entry, trace: Trace, manager: Any) -> None:
        self.guards: dict[str, Guard] = {}
        self.matched: set[str] = set()  # the tensors that have a TENSOR_MATCH
        self._entry = entry
        # Only a leaf's own text spells its source as the ShapeEnv does: under a dict whose order
        # is guarded, its manager has another name for it.
        for leaf in _leaves(manager.root):
            kind = type(leaf).__name__
            if kind == "TENSOR_MATCH":
                self._add_tensor_match(leaf.verbose_code_parts()[0])
            elif kind == "EQUALS_MATCH":
                self._add_equals_match(leaf.verbose_code_parts()[0])
            elif kind in ("LAMBDA_GUARD", "SYMBOLIC_SHAPE_GUARD"):
                for description in leaf.verbose_code_parts():
                    if description in trace.guard_code:
                        self._add(trace.guard_code[description], description.partition("  # ")[2])

    def _add(self, code: str, reason: str = "") -> None:
        guard = self._entry.read_guard(versions.without_float_carriers(code), reason)
        if guard is not None:
            self.guards.setdefault(guard.code, guard)

    def _add_equals_match(self, description: str) -> None:
        code = versions.without_float_carriers(description.partition(" (HINT: ")[0])
        if any(code[: each.start()] in self._entry.inputs for each in re.finditer(" == ", code)):
            self._add(code)

    def _add_tensor_match(self, description: str) -> None:
        match = _TENSOR_GUARD.match(description)
        if match is None:
            raise ValueError(f"unreadable tensor guard: {description}")
        tensor, *layout = match.groups()
        self.matched.add(tensor)
        for role, values in zip(("size", "stride"), layout, strict=True):
            for index, value in enumerate(ast.literal_eval(values)):
                source = f"{tensor}.{role}()[{index}]"
                if value is not None and source in self._entry.inputs:
                    code = f"{source} == {value}"
                    self.guards.setdefault(code, Guard(code, (source,), f"a static {role}"))


def _leaves(root: Any) -> Iterator[Any]:
    for manager in guard_tree.managers(root):
        yield from manager.get_leaf_guards()
    yield from root.get_epilogue_lambda_guards()
