"""Compile time and memory with TV_CHECK=1 against without, beside PyTorch's own tools.

    python tests/bench/compile_time.py [--z3-path FOLDER] [--backend NAME]... [MODEL]...

A measurement is the CPU time of a compiled model's first call, child processes included, in a
fork of one warmed-up process and with empty caches. The sides of a ratio run at the same time
on one core, so that whatever else slows the machine slows all alike. Prints Markdown.
"""

import argparse
import importlib.util
import multiprocessing
import os
import statistics
import sys
import tempfile
import warnings
from pathlib import Path

from first_call import COMPARES, LLAMAS, TOOLS, Figures, Side, build, warm_up

MODELS = {
    "aot_eager": ("bert", "llama", "gpt2", "resnet", "vit", "wav2vec2", *LLAMAS),
    "inductor": ("llama", "resnet", *LLAMAS),
}
# A model gets rounds until its plain side has taken this long, or it has had that many.
SECONDS_PER_MODEL, MOST_ROUNDS = 30, 7
# PyTorch's tools are stopped at this many times the plain time, and that much for their warm-up.
TOOL_CAP, WARM_UP_SECONDS = 4, 2
HEADINGS = ("model", "CPU time", "rounds", "`first`", "`all`", "validator", "minifier",
            "peak memory", "`first`", "dumps", "longest check")  # fmt: skip


def one_round(name, backend, variants):
    """The figures of the plain side, and those of each variant."""
    barrier = multiprocessing.get_context("fork").Barrier(1 + len(variants))
    plain, *sides = (Side(name, backend, each, barrier) for each in ("plain", *variants))
    base = require(plain.figures(), name, backend, "plain")
    running = dict(zip(variants, sides, strict=True))
    for tool in running.keys() & TOOLS:
        running[tool].stop_at(TOOL_CAP * base.seconds + WARM_UP_SECONDS)
    found = {variant: side.figures() for variant, side in running.items()}
    for variant in found.keys() - TOOLS:
        require(found[variant], name, backend, variant)
    return base, found


def require(figures, *what):
    if not isinstance(figures, Figures):
        sys.exit(f"{', '.join(what)}: not a clean run")
    return figures


def ratio_cell(figures, plain):
    if isinstance(figures, Figures):
        return f"{figures.seconds / plain.seconds:.2f}x"
    return f"over {TOOL_CAP}x" if figures == "stopped" else figures


def print_model(name, backend, checked, others):
    """`others` take part in the first round only. Returns the seconds that `checked` adds."""
    rounds = [one_round(name, backend, (checked, *others))]
    while len(rounds) < MOST_ROUNDS and sum(x.seconds for x, _ in rounds) < SECONDS_PER_MODEL:
        rounds.append(one_round(name, backend, (checked,)))
    seconds = statistics.mean(plain.seconds for plain, _ in rounds)
    ratio = statistics.mean(found[checked].seconds for _, found in rounds) / seconds
    plain, found = rounds[0]
    ours = found[checked]
    print_row([
        name, f"{seconds:.1f} s", str(len(rounds)), f"{ratio:.2f}x",
        *(ratio_cell(found.get(each, "not run"), plain) for each in (COMPARES[1], *TOOLS)),
        f"{plain.megabytes:.0f} MB", f"{ours.megabytes / plain.megabytes:.2f}x",
        f"{ours.dump_bytes / 1e6:.1f} MB", f"{ours.longest_check:.2f} s",
    ])  # fmt: skip
    return (ratio - 1) * seconds


def print_table(backend, options):
    tools = [x for x in TOOLS if x != "validator" or importlib.util.find_spec("z3") is not None]
    checked, others = ("control", ()) if options.control else (COMPARES[0], (COMPARES[1], *tools))
    models = options.models or MODELS.get(backend, MODELS["inductor"])
    for name in models:
        build("llama" if name in LLAMAS else name)  # imports it for all forks
    warm_up(backend)
    print(f"\nBackend `{backend}`:\n")
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    added = {name: print_model(name, backend, checked, others) for name in models}
    if {"3-layers", "32-layers"} <= added.keys():
        print(
            "\nChecking adds {3-layers:.2f} s to 3 layers, {32-layers:.2f} s to 32.".format(**added)
        )


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "models", nargs="*", help=f"from tests/pytorch/architectures.py, or {', '.join(LLAMAS)}"
    )
    parser.add_argument("--backend", action="append", help="default: aot_eager and inductor")
    parser.add_argument("--control", action="store_true", help="off against off: the noise")
    parser.add_argument("--z3-path", help="a folder with the z3 package, for PyTorch's validator")
    return parser.parse_args()


def main():
    options = parse_options()
    warnings.simplefilter("ignore")
    sys.path += filter(None, [str(Path(__file__).parents[1] / "pytorch"), options.z3_path])
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as cache:
        os.environ.pop("TV_CHECK_DIR", None)
        os.environ.update(
            TV_CHECK="0", TORCHINDUCTOR_CACHE_DIR=cache, TORCHINDUCTOR_COMPILE_THREADS="1"
        )
        import torch

        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        for backend in options.backend or MODELS:
            print_table(backend, options)


if __name__ == "__main__":
    main()
