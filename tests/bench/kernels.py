"""The time to read and prove a model's generated code, against the time to compile it.

    python tests/bench/kernels.py cpp|triton [MODEL]...

The compile is the CPU time of a first call with empty caches. Triton's own compiler needs a GPU and
is left out of it, which counts against us. Prints Markdown.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from compile_time import print_row
from first_call import cpu_seconds, warm_up

sys.path.append(str(Path(__file__).parents[1] / "pytorch"))


def compile_seconds(name, folder):
    import architectures
    import kernel_sweep
    import torch
    import tvcheck

    model, inputs = architectures.build(name)
    if name == "swin":  # PyTorch takes a quarter of an hour with more dynamic sizes.
        torch._dynamo.mark_dynamic(inputs["pixel_values"], 0)
    torch.compiler.reset()
    compiled = torch.compile(model, dynamic=None if name == "swin" else True)
    start = cpu_seconds()
    with tvcheck.validate("record", folder=folder), contextlib.suppress(kernel_sweep.WouldRun):
        compiled(**inputs)
    return cpu_seconds() - start


def check(folder):
    from tvcheck.runner import checker

    command = [checker.find_program(), "--json", "--stats", "-j", "1", folder]
    # An undecided access would make the time meaningless.
    done = subprocess.run(command, capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def measure(name):
    with tempfile.TemporaryDirectory() as folder:
        seconds = compile_seconds(name, folder)
        rounds = [check(folder) for _ in range(5)]
    proving = [sum(each["stats"]["milliseconds"]["code"] for each in graphs) for graphs in rounds]
    return sum(each["accesses"] for each in rounds[0]), seconds, statistics.median(proving)


def print_figures(name, accesses, seconds, milliseconds):
    share = f"{milliseconds / 1000 / seconds:.2%}"
    print_row([name, f"{accesses:,}", f"{seconds:.1f} s", f"{milliseconds:.0f} ms", share])


def main(target, *names):
    import kernel_sweep  # It looks at the target before PyTorch is imported.
    import torch
    from architectures import ARCHITECTURES

    torch.set_grad_enabled(False)
    warm_up("inductor")
    if target == "triton":
        kernel_sweep.leave_kernels_uncompiled()
    print_row([target, "accesses", "compile", "reading and proving", "share"])
    print_row(["---"] * 5)
    rows = []
    for name in names or ARCHITECTURES:
        rows.append(measure(name))
        print_figures(name, *rows[-1])
    print_figures("all", *map(sum, zip(*rows, strict=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(TORCHINDUCTOR_CACHE_DIR=cache, TORCHINDUCTOR_COMPILE_THREADS="1")
        main(*sys.argv[1:])
