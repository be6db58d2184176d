"""Has the generated code of many programs proved, and prints a JSON object for each graph.

    python tests/pytorch/kernel_sweep.py TARGET SUITE [FIRST STEP]

TARGET is cpp, package, triton, triton_package or triton_wrapper; the last two have the C++ wrapper
of a GPU. SUITE is programs, architectures, operators or generated. The kernels are neither compiled
nor run, so this is quick and their sizes cost nothing. TV_CHECK_DIR gets a folder for each program.
"""

import contextlib
import json
import logging
import os
import sys
import types

if "".join(sys.argv[1:2]).startswith("triton"):
    import triton_on_cpu  # noqa: F401

import torch
from torch._inductor import async_compile, codecache


class WouldRun(BaseException):
    pass


def stop(*_, **__):
    raise WouldRun


def leave_kernels_uncompiled():
    async_compile.AsyncCompile.cpp_pybinding = lambda *_, **__: stop
    async_compile.AsyncCompile.triton = lambda *_, **__: types.SimpleNamespace(run=stop)
    codecache.CppWrapperCodeCache.load_pybinding = lambda *_, **__: stop
    codecache.AotCodeCompiler.compile = classmethod(
        lambda cls, graph, wrapper_code, kernel_code, *_, **__: ["unused.so"]
    )


def programs():
    from programs import PROGRAMS

    for name, (function, shapes) in PROGRAMS.items():
        yield name, lambda f=function, shapes=shapes: (f, [*map(torch.randn, shapes)], {})


def architectures():
    from architectures import ARCHITECTURES, build

    def make(name):
        model, inputs = build(name)
        if name == "swin":  # PyTorch takes a quarter of an hour with more dynamic sizes.
            torch._dynamo.mark_dynamic(inputs["pixel_values"], 0)
        return model.requires_grad_(False), [], inputs

    return [(name, lambda name=name: make(name)) for name in ARCHITECTURES]


def operators():
    import operator_sweep

    def make(operator):
        dtypes = operator.supported_dtypes("cpu")
        dtype = torch.float32 if torch.float32 in dtypes else torch.int64
        has_grad = dtype in operator.supported_backward_dtypes("cpu") and dtype.is_floating_point
        *_, sample = operator.sample_inputs("cpu", dtype, requires_grad=has_grad)
        return lambda *a, **k: operator.op(*a, **k), [sample.input, *sample.args], sample.kwargs

    return [(x.full_name, lambda x=x: make(x)) for x in operator_sweep.operators()]


def generated():
    import generator

    def make(seed):
        return generator.make_program(seed), [torch.ones(11, 14, dtype=torch.float64)], {}

    return [(str(seed), lambda seed=seed: make(seed)) for seed in range(400)]


def package(function, args, kwargs):
    """Every size is an unbounded `Dim`."""

    class Program(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.function = function

        def forward(self, *tensors):
            given = iter(tensors)
            put = [next(given) if torch.is_tensor(x) else x for x in (*args, *kwargs.values())]
            return self.function(
                *put[: len(args)], **dict(zip(kwargs, put[len(args) :], strict=True))
            )

    tensors = tuple(x.detach() for x in (*args, *kwargs.values()) if torch.is_tensor(x))
    shapes = tuple([torch.export.Dim.AUTO] * x.dim() for x in tensors)
    exported = torch.export.export(Program(), tensors, dynamic_shapes=(shapes,))
    torch._inductor.aot_compile(exported.module(), tensors)


def main(target, suite, first=0, step=1):
    logging.disable()
    leave_kernels_uncompiled()
    if target.startswith("triton_"):
        import gpu_wrapper_on_cpu

        is_lazy = target == "triton_wrapper" and torch.__version__ >= "2.14"
        gpu_wrapper_on_cpu.install(tunes_while_compiling=not is_lazy)
        torch._inductor.config.cpp_wrapper = target == "triton_wrapper"
    import tvcheck
    from tvcheck.runner import events

    torch._inductor.config.fx_graph_cache = torch._functorch.config.enable_autograd_cache = False
    torch._dynamo.config.capture_scalar_outputs = True
    torch._dynamo.config.capture_dynamic_output_shape_ops = True
    folder = os.environ.get("TV_CHECK_DIR", "tv-dumps")
    graphs = []
    events.listeners.append(graphs.append)
    suites = {each.__name__: each for each in (programs, architectures, operators, generated)}
    for name, make in list(suites[suite]())[int(first) :: int(step)]:
        torch._dynamo.reset()
        graphs.clear()
        # Some do not compile.
        with (
            tvcheck.validate("warn", folder=f"{folder}/{name}", compare="0"),
            contextlib.suppress(WouldRun, Exception),
        ):
            function, args, kwargs = make()
            if target.endswith("package"):
                package(function, args, kwargs)
            else:
                torch.compile(function, dynamic=None if name == "swin" else True)(*args, **kwargs)
        for graph in (each for each in graphs if "code" in each.dump and each.result):
            print(json.dumps({"name": name, **graph.result.answer}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
