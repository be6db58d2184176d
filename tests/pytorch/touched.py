"""Prints the elements that a program's kernels really touch, and its dump.

usage: python touched.py cpp|triton

Triton's interpreter tells of each load and store. A C++ kernel is built with a call before each
access, and with ATen's plain vectors in place of the processor's, whose accesses no compiler sees.
"""

import ctypes
import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

if sys.argv[1:] == ["triton"]:
    import triton_on_cpu  # noqa: F401

import torch
import torch.nn.functional as F
import torch.utils.cpp_extension
import tvcheck
from torch._inductor import async_compile

MARGIN = 4096  # bytes on each side of a buffer, so that a stray access is seen as that buffer's
HOOKS = """
#include <cstddef>
extern "C" {
void (*note)(bool is_store, const void *address, size_t size);
#define HOOK(n) \\
  void __asan_load##n##_noabort(void *p) { if (note) note(false, p, n); } \\
  void __asan_store##n##_noabort(void *p) { if (note) note(true, p, n); }
HOOK(1) HOOK(2) HOOK(4) HOOK(8) HOOK(16)
void __asan_loadN_noabort(void *p, size_t n) { if (note) note(false, p, n); }
void __asan_storeN_noabort(void *p, size_t n) { if (note) note(true, p, n); }
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char *) {}
void __asan_after_dynamic_init() {}
void *__real_memcpy(void *, const void *, size_t);
void *__wrap_memcpy(void *to, const void *from, size_t n) {
  if (note) note(false, from, n), note(true, to, n);
  return __real_memcpy(to, from, n);
}
}
"""
PLAIN_VECTORS = """
#include <ATen/cpu/vec/functional.h>
#include <ATen/cpu/vec/vec.h>
#define CPU_CAPABILITY_ZVECTOR
"""
INSTRUMENTED = (
    "-fsanitize=kernel-address --param=asan-instrumentation-with-call-threshold=0 "
    "--param=asan-stack=0 --param=asan-globals=0 -fno-builtin"
)
touched = set()


def program(x):
    return (
        F.pad(x[:, 1:], (2, 1, 0, 1)).cos(),
        F.pad(x[1:], (3, 0)).exp(),  # Its masked tail reads on past the tensor.
        (x.t() * 2).contiguous(),
        x[1::2].sum(1),
        x[:, :-2].amax(0),
        torch.cat([x.t().flatten()[3:], x[0]]).sin(),
        F.avg_pool2d(x[None, :-1], 3, 2, 1),
    )


def note(places, is_store, address, size):
    for start, tensor in places:
        item, length = tensor.element_size(), tensor.untyped_storage().nbytes()
        if start - MARGIN <= address < start + length + MARGIN:
            first, kind = (address - start) // item, "store" if is_store else "load"
            touched.update((kind, length // item, first + i) for i in range(size // item))


@functools.cache
def build(source):
    folder = Path(tempfile.mkdtemp(dir="."))
    (folder / "hooks.cpp").write_text(HOOKS)
    (folder / "kernel.cpp").write_text(PLAIN_VECTORS + source)
    includes = [
        f"-I{each}"
        for each in (*torch.utils.cpp_extension.include_paths(), f"{sys.prefix}/include")
    ]
    compiler = ["g++", "-std=c++20", "-fPIC", "-w"]
    subprocess.run(
        [*compiler, *INSTRUMENTED.split(), *includes, "-c", "kernel.cpp"], cwd=folder, check=True
    )
    subprocess.run(
        [
            *compiler,
            "-shared",
            "-fopenmp",
            "-Wl,--wrap=memcpy",
            "kernel.o",
            "hooks.cpp",
            "-o",
            "kernel.so",
        ],
        cwd=folder,
        check=True,
    )
    return ctypes.CDLL(str(folder.resolve() / "kernel.so"), mode=1)  # Lazily: it throws nothing.


def instrumented(_, __, source):
    library = build(source)

    def call(*arguments):
        copies, places, passed = {}, [], []
        for each in arguments:
            if not torch.is_tensor(each):
                passed.append(ctypes.c_int64(each))
                continue
            storage = each.untyped_storage()
            if storage.data_ptr() not in copies:
                copies[storage.data_ptr()] = ctypes.create_string_buffer(
                    storage.nbytes() + 2 * MARGIN
                )
                places.append((ctypes.addressof(copies[storage.data_ptr()]) + MARGIN, each))
                ctypes.memmove(places[-1][0], storage.data_ptr(), storage.nbytes())
            start = ctypes.addressof(copies[storage.data_ptr()]) + MARGIN
            passed.append(ctypes.c_void_p(start + each.data_ptr() - storage.data_ptr()))
        signature = ctypes.CFUNCTYPE(None, ctypes.c_bool, ctypes.c_void_p, ctypes.c_size_t)
        hook = signature(lambda *access: note(places, *access))
        ctypes.c_void_p.in_dll(library, "note").value = ctypes.cast(hook, ctypes.c_void_p).value
        library.kernel(*passed)
        ctypes.c_void_p.in_dll(library, "note").value = None
        for start, tensor in places:
            storage = tensor.untyped_storage()
            ctypes.memmove(storage.data_ptr(), start, storage.nbytes())

    return call


def watch_the_interpreter():
    from triton.runtime import interpreter

    builder, executor = interpreter.InterpreterBuilder, interpreter.GridExecutor
    launch, load, store = executor.__call__, builder.create_masked_load, builder.create_masked_store
    tensors = []

    def note_lanes(is_store, pointers, mask):
        for address in pointers.data[mask.data.astype(bool)].tolist():
            for tensor in tensors:
                start, item = tensor.untyped_storage().data_ptr(), tensor.element_size()
                if start <= address < start + tensor.untyped_storage().nbytes():
                    note([(start, tensor)], is_store, address, item)
                    break
            else:
                touched.add(("astray", 0, address))

    def on_launch(self, *arguments, **keywords):
        tensors[:] = filter(torch.is_tensor, (*arguments, *keywords.values()))
        return launch(self, *arguments, **keywords)

    def on_load(self, pointers, mask, *rest):
        note_lanes(False, pointers, mask)
        return load(self, pointers, mask, *rest)

    def on_store(self, pointers, value, mask, *rest):
        note_lanes(True, pointers, mask)
        return store(self, pointers, value, mask, *rest)

    executor.__call__, builder.create_masked_load, builder.create_masked_store = (
        on_launch,
        on_load,
        on_store,
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch._inductor.config.fx_graph_cache = torch._functorch.config.enable_autograd_cache = False
    torch._inductor.config.cpp.simdlen = 256  # as wide as the plain vectors
    if sys.argv[1] == "triton":
        watch_the_interpreter()
    else:
        async_compile.AsyncCompile.cpp_pybinding = instrumented
    for sizes in ((19, 21), (16, 8), (9, 5)):
        x = torch.randn(sizes)
        torch._dynamo.reset()
        touched.clear()
        with tvcheck.validate(compare="0") as run:
            torch.testing.assert_close(torch.compile(program, dynamic=True)(x), program(x))
        print(json.dumps({"dump": str(run.graphs[-1].dump), "touched": sorted(touched)}))
