"""Compile time and memory with TV_CHECK=1 against without, beside PyTorch's own validator.

    python tests/bench/compile_time.py [--z3-path FOLDER] [--backend NAME]... [MODEL]...

A measurement is the CPU time of a compiled model's first call, child processes included, in a
fork of one warmed-up process and with empty caches. The sides of a ratio run at the same time
on one core, so that whatever else slows the machine slows all alike. Prints Markdown.
"""

import argparse
import gc
import importlib.util
import json
import logging
import os
import resource
import signal
import statistics
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

MODELS = ("bert", "llama", "gpt2", "resnet", "vit", "wav2vec2", "wide")
# Llama with 175 MB of weights, so that the copies and the eager run weigh something.
WIDE = {
    "hidden_size": 2048,
    "intermediate_size": 4096,
    "num_attention_heads": 16,
    "num_key_value_heads": 16,
    "vocab_size": 1000,
}
COMPARES = ("first", "all")
# PyTorch's validator is stopped at this many times the plain compile time.
BUILTIN_CAP = 10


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

    if name != "wide":
        return architectures.build(name)
    model, _ = architectures.build("llama", **WIDE)
    return model, {"input_ids": torch.randint(97, (5, 99))}


def warm_up(backend):
    """What PyTorch pays once in a process would flatter the ratio."""
    import torch

    torch.compile(lambda x: x[1:] + 1, backend=backend, dynamic=True)(torch.ones(5))
    torch.compiler.reset()


def measure_here(name, backend, variant, cap):
    import torch
    import tvcheck

    model, inputs = build(name)
    if variant in COMPARES:
        os.environ["TV_CHECK"] = "1"
        # The corners' budget is of wall time, which the other sides on this core would stretch.
        time.monotonic = cpu_seconds
        tvcheck.autoload()
    warm_up("aot_eager")
    if variant == "builtin":
        torch.fx.experimental._config.translation_validation = True
        logging.disable()
        signal.setitimer(signal.ITIMER_PROF, cap)
    compiled = torch.compile(model, dynamic=True, backend=backend)
    gc.collect()  # This also copies the pages that a fork shares with its parent.
    start = cpu_seconds()
    if variant not in COMPARES:
        compiled(**inputs)
        return cpu_seconds() - start, peak_megabytes(), 0
    with tvcheck.validate(compare=variant) as run:
        compiled(**inputs)
    seconds = cpu_seconds() - start
    # An undecided, unchecked or uncompared graph would make the time meaningless.
    assert run.valid and any(graph.compared for graph in run.graphs), run
    return seconds, peak_megabytes(), max(graph.compared for graph in run.graphs)


def start(name, backend, variant, cap=None):
    """Begin a measurement. The function returned waits for its figures, or why it has none."""
    folder = tempfile.TemporaryDirectory()
    answer = Path(folder.name, "seconds")
    child = os.fork()
    if child == 0:
        try:
            os.environ["TV_CHECK_DIR"] = f"{folder.name}/dumps"
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{folder.name}/cache"
            answer.write_text(json.dumps(measure_here(name, backend, variant, cap)))
        except Exception:
            traceback.print_exc(limit=0 if variant == "builtin" else None, chain=False)
        finally:
            os._exit(0)

    def finish():
        with folder:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if answer.exists():
                return json.loads(answer.read_text())
        if variant != "builtin":
            sys.exit(f"{name}, {backend}, {variant}: not a clean run")
        return f"over {BUILTIN_CAP}x" if status == -signal.SIGPROF else "crashes"

    return finish


def measure_together(name, backend, variants):
    running = [start(name, backend, each) for each in variants]
    return [finish() for finish in running]


def builtin_cell(name, backend, plain):
    if importlib.util.find_spec("z3") is None:
        return "needs z3"
    figures = start(name, backend, "builtin", BUILTIN_CAP * plain)()
    return figures if isinstance(figures, str) else f"{figures[0] / plain:.1f}x"


def print_table(backend, options):
    variants = ("plain",) * 3 if options.control else ("plain", *COMPARES)
    with_builtin = backend == "aot_eager" and not options.control
    print(f"\nBackend `{backend}`, median of {options.repeats}:\n")
    headings = ["model", "CPU seconds", *variants[1:], "inputs", "peak MB", *variants[1:]]
    print_row(headings := headings + ["PyTorch's validator"] * with_builtin)
    print_row(["---"] * len(headings))
    warm_up(backend)
    totals = [0, 0, 0]
    for name in options.models:
        rounds = [measure_together(name, backend, variants) for _ in range(options.repeats)]
        seconds, megabytes = (medians(rounds, figure) for figure in (0, 1))
        totals = [total + each for total, each in zip(totals, seconds, strict=True)]
        builtin = [builtin_cell(name, backend, seconds[0])] if with_builtin else []
        inputs = str(rounds[0][-1][2])
        print_row([name, *ratio_cells(seconds, 2), inputs, *ratio_cells(megabytes, 0), *builtin])
    print_row(["all", *ratio_cells(totals, 2), *[""] * (len(headings) - 4)])


def medians(rounds, figure):
    """The plain side's, and that times each side's ratio to the plain side of its own round."""
    plain = statistics.median(sides[0][figure] for sides in rounds)
    ratios = [[side[figure] / sides[0][figure] for side in sides] for sides in rounds]
    return [plain * statistics.median(each) for each in zip(*ratios, strict=True)]


def ratio_cells(figures, digits):
    return f"{figures[0]:.{digits}f}", *(f"{each / figures[0]:.2f}x" for each in figures[1:])


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "models", nargs="*", default=MODELS, help="from tests/pytorch/architectures.py"
    )
    parser.add_argument("--backend", action="append", help="default: aot_eager and inductor")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--control", action="store_true", help="off against off: the noise")
    parser.add_argument("--z3-path", help="a folder with the z3 package, for PyTorch's validator")
    return parser.parse_args()


def main():
    options = parse_options()
    warnings.simplefilter("ignore")
    sys.path += filter(None, [str(Path(__file__).parents[1] / "pytorch"), options.z3_path])
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(
            TV_CHECK="0", TORCHINDUCTOR_CACHE_DIR=cache, TORCHINDUCTOR_COMPILE_THREADS="1"
        )
        import architectures
        import torch

        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        for name in options.models:
            architectures.build("llama" if name == "wide" else name)  # imports it for all forks
        for backend in options.backend or ("aot_eager", "inductor"):
            print_table(backend, options)


if __name__ == "__main__":
    main()
