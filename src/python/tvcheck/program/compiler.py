"""How the compiler was set up for a graph."""

import sys
from typing import Any

import torch

from .inputs import Json

_DYNAMO_SWITCHES = ("capture_scalar_outputs", "capture_dynamic_output_shape_ops")


def _as_given(backend: Any) -> Any:
    """What `torch.compile` made of its `backend`, from under Dynamo's own wrappers."""
    while not isinstance(backend, (torch._TorchCompileInductorWrapper, torch._TorchCompileWrapper)):
        fields = getattr(backend, "__dict__", {})
        inner = fields.get("_torchdynamo_orig_backend") or fields.get("_torchdynamo_orig_callable")
        if inner is None or inner is backend:
            break
        backend = inner
    return backend


def _registered_name(backend: Any) -> str | None:
    if isinstance(backend, torch._TorchCompileInductorWrapper):
        return "inductor"
    function = getattr(backend, "compiler_fn", backend)
    name = getattr(backend, "compiler_name", None) or getattr(function, "__name__", None)
    is_own = str(getattr(function, "__module__", "")).startswith("torch.")
    return str(name) if is_own and name in torch._dynamo.list_backends(()) else None


def _options(backend: Any) -> Json:
    return dict(backend.config) if isinstance(backend, torch._TorchCompileInductorWrapper) else {}


def backend_label(callback: Any) -> tuple[str, str]:
    """A name for people, and text that tells it from others of that name."""
    backend = _as_given(callback)
    function = getattr(backend, "compiler_fn", backend)
    name = _registered_name(backend) or getattr(function, "__name__", type(function).__name__)
    options = _options(backend)
    plain = sorted(f"{key}={value}" for key, value in options.items() if isinstance(value, int))
    line = function.__code__.co_firstlineno if name == "<lambda>" else 0
    return " ".join([str(name), *plain]), f"{line} {getattr(backend, 'dynamic', None)}"


def arguments_for(callback: Any) -> Json:
    """What `torch.compile` needs for the same backend. One of PyTorch's own goes by its name."""
    backend = _as_given(callback)
    if (name := _registered_name(backend)) is None:
        return {"backend": backend}
    return {"backend": name, **({"options": options} if (options := _options(backend)) else {})}


def records_cuda_graphs(arguments: Json) -> bool:
    config = sys.modules.get("torch._inductor.config")
    by_default = arguments["backend"] == "cudagraphs" or bool(config and config.triton.cudagraphs)
    return bool(arguments.get("options", {}).get("triton.cudagraphs", by_default))


def of_frame(output_graph: Any) -> Json:
    backend = _as_given(output_graph.compiler_fn)
    # Under DistributedDataParallel, Dynamo's splitter stands before the backend.
    splitter = getattr(backend, "__self__", None)
    backend = _as_given(getattr(splitter, "backend_compile_fn", backend))
    return {
        "api": "compile",
        "backend": _registered_name(backend) or "custom",
        "dynamic": not torch._dynamo.config.assume_static_by_default,
        "dynamo": {name: True for name in _DYNAMO_SWITCHES if getattr(torch._dynamo.config, name)},
        "inductor": _inductor_switches(_options(backend)),
    }


def _inductor_switches(options: Json) -> Json:
    """The flags and numbers that are not at their defaults."""
    config = sys.modules.get("torch._inductor.config")
    if config is None:
        return {}
    entries = config._config
    flags = (name for name, entry in entries.items() if isinstance(entry.default, int))
    present = {name: _read(config, name) for name in flags if "cache" not in name}
    return {
        name: value
        for name, value in (present | options).items()
        if isinstance(value, int) and name in entries and value != entries[name].default
    }


def _read(config: Any, name: str) -> Any:
    # Reading a switch that is on its way out would warn the user.
    entry = config._config[name]
    return None if getattr(entry, "deprecated", False) else getattr(config, name)


def modes() -> Json:
    """The modes of the calling thread. The graph's own nodes may change them."""
    casting = [device for device in ("cpu", "cuda") if torch.is_autocast_enabled(device)]
    dtypes = {each: str(torch.get_autocast_dtype(each)).removeprefix("torch.") for each in casting}
    return {"grad": torch.is_grad_enabled(), "autocast": dtypes}
