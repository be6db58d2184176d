"""Makes Inductor write, for CPU tensors, the C++ wrapper that launches Triton kernels on a GPU.

Nothing of it can be compiled or run here. Import `triton_on_cpu` first.
"""

import ast
import re

import torch
from torch._inductor import codecache, graph
from torch._inductor.codegen import common, cpp_wrapper_gpu, wrapper

GPU = torch.device("cuda", 0)


def tuned(name, body):
    """What autotuning on a GPU would leave behind."""
    names = re.search(r"^def \w+\((.*)\):", body, re.MULTILINE)[1].split(", ")
    arguments = [each for each in names if ":" not in each]
    signature = ast.literal_eval(re.search(r"'signature': (\{.*?\})", body)[1])
    constants = ast.literal_eval(re.search(r"'constants': (\{.*?\})", body)[1])
    grid = re.search(r"'grid_type': '(\w+)'", body)[1]
    return {
        "def_args": arguments,
        "call_args": arguments,
        "config": dict.fromkeys(("XBLOCK", "YBLOCK", "ZBLOCK", "R0_BLOCK"), 128),
        "inductor_meta": {"grid_type": grid, "kernel_name": name},
        "triton_meta": {"signature": signature, "constants": constants},
        "mangled_name": name,
        "cubin_path": f"{name}.cubin",
        "num_warps": 4,
        "shared_mem": 0,
    }


class Wrapper(cpp_wrapper_gpu.CppWrapperGpu):
    @staticmethod
    def create(*_, **__):
        return Wrapper()

    def _define_kernel_helper(self, name, body, metadata=None, gpu=True, cpp_definition=None):
        is_triton = "async_compile.triton(" in body
        if is_triton:
            codecache.CudaKernelParamCache.cache[name] = tuned(name, body)
        super()._define_kernel_helper(name, body, metadata, is_triton, cpp_definition)

    def _generate_kernel_call_helper(self, name, arguments, *, device=None, triton=True, **more):
        device = GPU if triton else device
        super()._generate_kernel_call_helper(name, arguments, device=device, triton=triton, **more)


def install(tunes_while_compiling):
    common.init_backend_registration()
    common.device_codegens["cpu"].cpp_wrapper_codegen = Wrapper
    wrapper.PythonWrapperCodegen.generate_and_run_autotune_block = lambda _: None
    graph.GraphLowering.codegen_with_cpp_wrapper = lambda self: self.codegen()
    torch._inductor.config.triton.autotune_at_compile_time = tunes_while_compiling
