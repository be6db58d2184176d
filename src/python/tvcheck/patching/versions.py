"""What differs between PyTorch versions. Each function asks what exists."""

import functools
import inspect
import re
import sys
import traceback
from pathlib import Path
from typing import Any

# Some versions reach a float input through the tensor that carries it into the graph.
_FLOAT_CARRIER = re.compile(r"___as_tensor\((.+?)\)\.item\(\)")
_UNCONDITIONAL_ADJUSTMENT = "auto mod = a % b; if ((b < 0) != (mod < 0)) { mod += b; }"


def without_float_carriers(code: str) -> str:
    return _FLOAT_CARRIER.sub(r"\1", code) if "___as_tensor" in code else code


def source_name(source: Any) -> str:
    return without_float_carriers(source.name() if callable(source.name) else source.name)


def is_compilers_own(source: Any) -> bool:
    """Whether the source is the one that PyTorch makes up for a tensor that no caller passed."""
    return "__meta_utils_unknown_tensor" in source_name(source)


def traced_values(shape_env: Any) -> dict[Any, Any]:
    """The value in the traced call of each symbol that has one."""
    name = "backed_var_to_val" if hasattr(shape_env, "backed_var_to_val") else "var_to_val"
    values: dict[Any, Any] = getattr(shape_env, name)
    return values


def export_guard_compiler() -> tuple[Any, str] | None:
    """Where an exported module's input checks are compiled from text, if they ever are text."""
    import torch.export._unlift

    module, name = sys.modules[torch.export._unlift.__name__], "_convert_guards_code_to_fn"
    return (module, name) if hasattr(module, name) else None


@functools.cache
def c_modulus_misses_zero() -> bool:
    """Whether `c10::div_mod`, which kernels include, gives a negative divisor in place of 0."""
    import torch

    for folder in (Path(torch.__file__).parent, Path(sys.prefix)):
        if (header := folder / "include/c10/util/generic_math.h").is_file():
            return _UNCONDITIONAL_ADJUSTMENT in " ".join(header.read_text("utf-8").split())
    return False


def forget_late_backward() -> None:
    """Drop the backward graph that a caller has just compiled, so that it is compiled again."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_globals.get("__name__") == "torch._functorch._aot_autograd.runtime_wrappers":
            for name in ("self", "CompiledFunction"):
                if hasattr(frame.f_locals.get(name), "compiled_bw"):
                    frame.f_locals[name].compiled_bw = None
                    return


def inductor_subtracts_input_offsets() -> bool:
    """Whether the lowering of `as_strided` allows for an input's symbolic storage offset."""
    lowering = getattr(sys.modules.get("torch._inductor.lowering"), "as_strided", None)
    names = inspect.signature(lowering).parameters if lowering else ()
    return "storage_offset_relative_to_input_storage" in names


def add_guard(method: Any, *arguments: Any) -> None:
    try:
        method(*arguments, None)
    except TypeError:  # Some versions take no stack.
        method(*arguments)


@functools.cache
def dict_tags_hide_tensors(_setting: object) -> bool:
    """Whether a tensor's guards are skipped while its dict is unchanged, found by trying one."""
    import torch

    holder = {"tensor": torch.empty(0, device="cpu")}
    kind = torch._dynamo.guards.GuardManagerType.GUARD_MANAGER
    root = torch._C._dynamo.guards.RootGuardManager()
    outer = root.list_getitem_manager(0, "holder", holder, kind)
    inner = outer.dict_getitem_manager("tensor", "tensor", holder["tensor"], kind)
    add_guard(inner.add_none_match_guard, ["never true"])
    return bool(root.check([holder]))
