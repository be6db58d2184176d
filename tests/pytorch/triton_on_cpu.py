"""Once this is imported, Inductor writes Triton kernels for CPU tensors.

Triton's interpreter runs them with numpy, so no GPU is needed. Import it before `triton`.
"""

# ruff: noqa: E402
import os
import warnings

os.environ["TRITON_INTERPRET"] = "1"

import triton.compiler.compiler

# PyTorch 2.8 takes Triton for absent without this, and decides so while it is imported.
triton.compiler.compiler.triton_key = lambda: "interpreter"

import numpy
import torch
import torch._inductor.config
import torch.utils._triton
import triton.language as tl
from torch._inductor.runtime import triton_helpers
from triton.runtime import interpreter

warnings.filterwarnings("ignore", "Could not find an active CPU backend")
torch._inductor.config.cpu_backend = "triton"
torch.utils._triton.triton_hash_with_backend = lambda: "interpreter"  # It would ask a GPU driver.
_TORCH_NAMES = {"nearbyint": "round", "llrint": "round", "finitef": "isfinite"}
_patch_tensor = interpreter._patch_lang_tensor


def _patch_for_new_numpy(tensor, scope):
    _patch_tensor(tensor, scope)
    scope.set_attr(tensor, "__index__", lambda self: int(self.handle.data.item()))


class _Libdevice:
    """The interpreter has no libdevice, so PyTorch's function of the same name stands in."""

    def __getattr__(self, name):
        def call(*args):
            like = next(each for each in args if isinstance(each, tl.tensor))
            data = [
                torch.as_tensor(numpy.array(each.handle.data))
                if isinstance(each, tl.tensor)
                else torch.tensor(each)
                for each in args
            ]
            result = getattr(torch, _TORCH_NAMES.get(name, name))(*data).numpy()
            dtype = tl.int1 if result.dtype == bool else like.dtype
            handle = interpreter.TensorHandle(
                result if result.dtype == bool else result.astype(like.handle.data.dtype), dtype
            )
            return tl.tensor(
                handle, tl.block_type(dtype, list(result.shape)) if like.type.is_block() else dtype
            )

        return call


interpreter._patch_lang_tensor = _patch_for_new_numpy
triton_helpers.libdevice = _Libdevice()
