"""Decides, before anything runs, whether a graph can run again without harm."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from ..claims import scalars
from ..program import targets
from .subject import LeftOutError

_EFFECT = re.compile(
    r"c10d|distributed|symm_mem|fsdp|print|hook|_seed|rng_state|stream|record_event|profiler"
    r"|effect|torchbind|leaf_function|accumulate_grad|resize_storage|warn|from_file|debugprims"
    r"|backward$|cuda\.graphs|_record_"
)
_HARMLESS = re.compile(r"saved_tensors_hooks_(dis|en)able|torch\.ops\.aten\..*backward")
_STATE = re.compile(
    r"_set_(grad|autocast|sdp|fwd_grad|determ)|set_autocast|(enter|exit)_(autocast|inference|dual)"
    r"|_nesting|saved_tensors_hooks|_sdpa_kernel|set_inplace_requires_grad|dynamic_layer_stack"
)
_RUNS_USERS_PYTHON = re.compile(r"trampoline|flat_apply|auto_functionalized")
_PYTORCHS_OWN = ("torch.ops.quantized", "torch.ops.mkldnn.", "torch.ops.inductor.", "einops.")
_ONLY_READS = re.compile(
    r"\.(linear|conv(_transpose)?[123]d|matmul|mm|addmm|bmm|einsum)(\.default)?$"
)
_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)
_PLAIN_VALUES = (bool, int, float, complex, str, type(None), torch.dtype, torch.device)
LARGE_BYTES = 1 << 20


def name_of(node: Any) -> str:
    """Empty for a node that calls nothing."""
    return targets.name_of(node.target) if node.op in ("call_function", "call_method") else ""


def is_custom(name: str) -> bool:
    if _RUNS_USERS_PYTHON.search(name):
        return True
    return bool(name) and not targets.is_builtin(name) and not name.startswith(_PYTORCHS_OWN)


def sets_state(node: Any) -> bool:
    """Such as entering `no_grad`. A later node undoes it."""
    return _STATE.search(name_of(node)) is not None


def all_nodes(module: Any) -> Iterator[Any]:
    for each in module.modules():
        if isinstance(each, torch.fx.GraphModule):
            yield from each.graph.nodes


def custom_operators(module: Any) -> list[str]:
    """Raises if the graph has an effect that must not happen twice."""
    custom: dict[str, None] = {}
    for node in all_nodes(module):
        name = name_of(node)
        if node.op == "call_module" and node.target != "_guards_fn":
            raise LeftOutError("the graph calls a module, whose hooks would run again")
        if (_EFFECT.search(name) and not _HARMLESS.search(name)) or _is_only_an_effect(node, name):
            raise LeftOutError(f"the graph calls {name}, which must not run an extra time")
        if is_custom(name):
            custom[name] = None
    return list(custom)


def _is_only_an_effect(node: Any, name: str) -> bool:
    if not is_custom(name):
        return False
    target = node.target
    overloads = (
        [getattr(target, x) for x in target.overloads()]
        if hasattr(target, "overloads")
        else [target]
    )
    schemas = [each._schema for each in overloads if hasattr(each, "_schema")]
    return target in torch.fx.node._side_effectful_functions or any(
        not schema.returns and not schema.is_mutable for schema in schemas
    )


def check_inputs(inputs: Sequence[Any]) -> None:
    for each in inputs:
        if isinstance(each, torch.Tensor):
            _check_tensor(each)
        elif not isinstance(each, _PLAIN_VALUES):
            raise LeftOutError(f"an input is a {type(each).__name__}, which cannot be copied")


def is_plain_tensor(tensor: torch.Tensor) -> bool:
    return (
        type(tensor) in _PLAIN_TENSORS
        and tensor.layout == torch.strided
        and not (tensor.is_nested or tensor.is_quantized or tensor.is_meta)
    )


def plain_tensors(value: Any) -> list[torch.Tensor]:
    """Those anywhere in a nest of lists, tuples and dicts."""
    leaves = torch.utils._pytree.tree_leaves(value)
    return [each for each in leaves if isinstance(each, torch.Tensor) and is_plain_tensor(each)]


def _check_tensor(tensor: torch.Tensor) -> None:
    if not is_plain_tensor(tensor):
        raise LeftOutError("an input is a subclass, or a sparse, nested, quantized or meta tensor")
    if torch._C._functorch.maybe_current_level() is not None or not torch._C._has_storage(tensor):
        raise LeftOutError("the call is inside a transform of torch.func")
    if torch.autograd.forward_ad._current_level >= 0:
        raise LeftOutError("the call is inside forward-mode differentiation")
    if tensor.numel() and not tensor.untyped_storage().nbytes():
        raise LeftOutError("an input's memory has been freed")


def is_large_and_only_read(node: Any) -> bool:
    value = scalars.example_value(node)
    if not isinstance(value, torch.Tensor) or value._has_symbolic_sizes_strides:
        return False
    return value.numel() * value.element_size() >= LARGE_BYTES and all(
        _only_reads(user) for user in node.users
    )


def _only_reads(node: Any) -> bool:
    name = name_of(node)
    if name == "torch.nn.functional.embedding":  # `max_norm` writes to the weight
        return (*node.args[3:], node.kwargs.get("max_norm"))[0] is None
    is_reader = _ONLY_READS.search(name) or name == "torch.ops.aten.embedding.default"
    return bool(is_reader) and not is_custom(name) and "out" not in node.kwargs
