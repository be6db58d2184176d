"""Compile time with TV_CHECK=1 against without, beside PyTorch's own validator.

    python tests/bench/compile_time.py [--z3-path FOLDER] [--backend NAME]... [MODEL]...

A measurement is the CPU time of a compiled model's first call, child processes included, in a
fork of one warmed-up process and with empty caches. The two sides of a ratio run at the same time
on one core, so that whatever else slows the machine slows both alike. Prints Markdown.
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
import traceback
import warnings
from pathlib import Path

MODELS = ("bert", "llama", "gpt2", "resnet", "vit", "wav2vec2")
# PyTorch's validator is stopped at this many times the plain compile time.
BUILTIN_CAP = 10


def cpu_seconds():
    """Of this process and the children that it has waited for: the C++ compiler, `tv-check`."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def warm_up(backend):
    """What PyTorch pays once in a process would flatter the ratio."""
    import torch

    torch.compile(lambda x: x[1:] + 1, backend=backend, dynamic=True)(torch.ones(5))
    torch.compiler.reset()


def measure_here(name, backend, variant, cap):
    import architectures
    import torch
    import tvcheck

    model, inputs = architectures.build(name)
    if variant == "checked":
        os.environ["TV_CHECK"] = "1"
        tvcheck.autoload()
    warm_up("aot_eager")
    if variant == "builtin":
        torch.fx.experimental._config.translation_validation = True
        logging.disable()
        signal.setitimer(signal.ITIMER_PROF, cap)
    compiled = torch.compile(model, dynamic=True, backend=backend)
    gc.collect()  # This also copies the pages that a fork shares with its parent.
    start = cpu_seconds()
    if variant != "checked":
        compiled(**inputs)
        return cpu_seconds() - start
    with tvcheck.validate() as run:
        compiled(**inputs)
    # An undecided or unchecked graph would make the time meaningless.
    assert run.valid, run
    return cpu_seconds() - start


def start(name, backend, variant, cap=None):
    """Begin a measurement. The function returned waits for its seconds, or why it has none."""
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


def measure_pair(name, backend, variant):
    running = [start(name, backend, each) for each in ("plain", variant)]
    return [finish() for finish in running]


def builtin_cell(name, backend, plain):
    if importlib.util.find_spec("z3") is None:
        return "needs z3"
    seconds = start(name, backend, "builtin", BUILTIN_CAP * plain)()
    return seconds if isinstance(seconds, str) else f"{seconds / plain:.1f}x"


def print_table(backend, options):
    variant, title = ("plain", "off again") if options.control else ("checked", "`TV_CHECK=1`")
    with_builtin = backend == "aot_eager" and not options.control
    print(f"\nBackend `{backend}`, CPU seconds, median of {options.repeats}:\n")
    headings = ["model", "off", title, "ratio", "range", *["PyTorch's validator"] * with_builtin]
    print_row(headings)
    print_row(["---"] * len(headings))
    warm_up(backend)
    total_plain = total_other = 0
    for name in options.models:
        pairs = [measure_pair(name, backend, variant) for _ in range(options.repeats)]
        ratios = [other / plain for plain, other in pairs]
        plain, other = pairs[ratios.index(statistics.median_high(ratios))]
        total_plain, total_other = total_plain + plain, total_other + other
        builtin = [builtin_cell(name, backend, plain)] if with_builtin else []
        spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
        print_row([name, *time_cells(plain, other), spread, *builtin])
    print_row(["all", *time_cells(total_plain, total_other), "", *[""] * with_builtin])


def time_cells(plain, other):
    return f"{plain:.2f}", f"{other:.2f}", f"{other / plain:.3f}x"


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
            architectures.build(name)  # imports its code, once for all forks
        for backend in options.backend or ("aot_eager", "inductor"):
            print_table(backend, options)


if __name__ == "__main__":
    main()
