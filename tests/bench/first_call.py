"""One side of the compile-time benchmark: a model's first call, measured in a forked process."""

import gc
import json
import logging
import math
import os
import resource
import signal
import subprocess
import tempfile
import time
import traceback
from pathlib import Path
from typing import NamedTuple

COMPARES = ("first", "all")
TOOLS = ("validator", "minifier")
# Variants of Llama. The wide one has 175 MB of weights, so that running it weighs something.
LLAMAS = {
    "training": {},
    "3-layers": {"num_hidden_layers": 3},
    "32-layers": {"num_hidden_layers": 32},
    "wide": {
        "hidden_size": 2048,
        "intermediate_size": 4096,
        "num_attention_heads": 16,
        "num_key_value_heads": 16,
        "vocab_size": 1000,
    },
}


class Figures(NamedTuple):
    seconds: float
    megabytes: float
    dump_bytes: int = 0
    longest_check: float = 0.0  # CPU seconds of `tv-check` on one dump


def cpu_seconds():
    """Of this process and the children that it has waited for: the C++ compiler, `tv-check`."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def peak_megabytes():
    """Of the largest process: this one, or a fork of it, which counts the pages that they share."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return max(usage.ru_maxrss for usage in usages) / 1024


def build(name):
    import architectures
    import torch

    model, inputs = architectures.build("llama" if name in LLAMAS else name, **LLAMAS.get(name, {}))
    return model, {"input_ids": torch.randint(97, (5, 99))} if name == "wide" else inputs


def warm_up(backend):
    """What PyTorch pays once in a process would flatter the ratio."""
    import torch

    torch.compile(lambda x: x[1:] + 1, backend=backend, dynamic=True)(torch.ones(5))
    torch.compiler.reset()


def first_call(name, backend):
    import torch

    model, inputs = build(name)
    compiled = torch.compile(model, dynamic=True, backend=backend)
    if name != "training":
        return lambda: compiled(**inputs)
    optimizer = torch.optim.AdamW(model.train().parameters())

    @torch.enable_grad()
    def step():
        compiled(**inputs)[0].square().mean().backward()
        optimizer.step()

    return step


def switch_on(tool, backend):
    import torch

    logging.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # They print much as they crash.
    if tool == "validator":
        torch.fx.experimental._config.translation_validation = True
    else:
        torch._dynamo.config.repro_after = "aot" if backend == "inductor" else "dynamo"
        torch._dynamo.config.repro_level = 4
        torch._dynamo.config.debug_dir_root = os.getcwd()


def check_seconds(dump):
    start = cpu_seconds()
    subprocess.run(["tv-check", dump], check=True, stdout=subprocess.DEVNULL)
    return cpu_seconds() - start


def measure(name, backend, variant, barrier):
    import tvcheck

    if variant in COMPARES:
        os.environ.update(TV_CHECK="1", TV_CHECK_COMPARE=variant)
        # The corners' budget is of wall time, which the other sides on this core would stretch.
        time.monotonic = cpu_seconds
        tvcheck.autoload()
    warm_up("aot_eager")
    if variant in TOOLS:
        switch_on(variant, backend)
    call = first_call(name, backend)
    watching = tvcheck.validate() if variant in COMPARES else None
    gc.collect()  # This also copies the pages that a fork shares with its parent.
    # A full collection can cost more than all our checks, and falls on one side or the other.
    gc.set_threshold(*gc.get_threshold()[:2], 1 << 30)
    barrier.wait()
    start = cpu_seconds()
    if watching is None:
        call()
        return Figures(cpu_seconds() - start, peak_megabytes())
    with watching as run:
        call()
    seconds, dumps = cpu_seconds() - start, [graph.dump for graph in run.graphs]
    # An undecided, unchecked or uncompared graph would make the time meaningless.
    assert run.valid and any(graph.compared for graph in run.graphs), run
    size = sum(each.stat().st_size for each in dumps)
    return Figures(seconds, peak_megabytes(), size, max(map(check_seconds, dumps)))


class Side:
    """A measurement that runs in the background, with empty caches."""

    def __init__(self, name, backend, variant, barrier):
        self._folder = tempfile.TemporaryDirectory()
        self._answer = Path(self._folder.name, "figures")
        self._child = os.fork()
        if self._child == 0:
            try:
                os.chdir(self._folder.name)
                os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{self._folder.name}/cache"
                self._answer.write_text(json.dumps(measure(name, backend, variant, barrier)))
            except Exception:
                barrier.abort()
                traceback.print_exc()
            finally:
                os._exit(0)

    def stop_at(self, seconds):
        """Of CPU time."""
        resource.prlimit(self._child, resource.RLIMIT_CPU, (math.ceil(seconds),) * 2)

    def figures(self):
        """Waits for them. In their place, "stopped" or "crashes"."""
        with self._folder:
            status = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
            if self._answer.exists():
                return Figures(*json.loads(self._answer.read_text()))
        return "stopped" if status == -signal.SIGKILL else "crashes"
