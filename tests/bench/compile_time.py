"""Compile time with TV_CHECK=1 against without, beside PyTorch's own validator.

    python tests/bench/compile_time.py [--z3-path FOLDER] [--backend NAME]... [MODEL]...

Every measurement is the first call of a compiled model in a new process, with PyTorch's caches
empty of it. The variants take turns, and the least time of each counts. Prints Markdown.
"""

import argparse
import importlib.machinery
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "pytorch"))

MODELS = ("bert", "llama", "gpt2", "resnet", "vit", "wav2vec2")
VARIANTS = {
    "plain": {},
    "checked": {"TV_CHECK": "1"},
    "builtin": {"TORCHDYNAMO_TRANSLATION_VALIDATION": "1"},
}


def cpu_seconds():
    """Of this process and the children that it has waited for: the C++ compiler, `tv-check`."""
    return sum(os.times()[:4])


def measure_here(name, backend):
    import architectures
    import torch

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    # What PyTorch pays once in a process would flatter the ratio.
    torch.compile(lambda x: x + 1, backend=backend, dynamic=False)(torch.ones(3))
    model, inputs = architectures.build(name)
    compiled = torch.compile(model, dynamic=True, backend=backend)
    wall, cpu = time.perf_counter(), cpu_seconds()
    compiled(**inputs)
    print(json.dumps({"wall": time.perf_counter() - wall, "cpu": cpu_seconds() - cpu}))


def measure(name, backend, variant, options):
    """The times in seconds, or a few words on why there are none."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {
            **{key: value for key, value in os.environ.items() if key != "TV_CHECK"},
            **VARIANTS[variant],
            "TV_CHECK_DIR": f"{folder}/dumps",
            "TORCHINDUCTOR_CACHE_DIR": f"{folder}/cache",
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
        }
        if variant == "builtin" and options.z3_path:
            paths = [environment.get("PYTHONPATH"), options.z3_path]
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        command = [sys.executable, __file__, "--measure", "--backend", backend, name]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, env=environment, stdout=pipe, stderr=pipe, text=True, start_new_session=True
        ) as child:
            try:
                output, errors = child.communicate(
                    timeout=options.cap if variant == "builtin" else None
                )
            except subprocess.TimeoutExpired:
                return f"over {options.cap:g} s"
            finally:
                if child.returncode is None:
                    os.killpg(child.pid, signal.SIGKILL)
        if variant == "builtin":
            return "crashes" if child.returncode else json.loads(output.splitlines()[-1])
        # An undecided or unchecked graph would make the time meaningless.
        was_checked = any(Path(folder).glob("dumps/*/*.json")) and "tv-check:" not in errors
        if child.returncode or was_checked != (variant == "checked"):
            sys.exit(f"{name}, {backend}, {variant}: not a clean run\n{errors}")
        return json.loads(output.splitlines()[-1])


def print_table(backend, options):
    with_builtin = backend == "aot_eager"
    print(f"\nBackend `{backend}`, least of {options.repeats}:\n")
    headings = ["model", "unchecked, CPU s", "`TV_CHECK=1`, CPU s", "CPU ratio", "wall ratio"]
    headings += ["PyTorch's validator, CPU ratio"] * with_builtin
    print_row(headings)
    print_row(["---"] * len(headings))
    rows = []
    for name in options.models:
        runs = [
            [measure(name, backend, variant, options) for variant in ("plain", "checked")]
            for _ in range(options.repeats)
        ]
        rows.append(
            [
                min(run[variant][clock] for run in runs)
                for clock in ("cpu", "wall")
                for variant in (0, 1)
            ]
        )
        builtin = [builtin_cell(name, backend, rows[-1][0], options)] if with_builtin else []
        print_row([name, *time_cells(*rows[-1]), *builtin])
    print_row(["all", *time_cells(*map(sum, zip(*rows, strict=True))), *[""] * with_builtin])


def builtin_cell(name, backend, plain_cpu, options):
    search_path = [*sys.path, *filter(None, [options.z3_path])]
    if importlib.machinery.PathFinder.find_spec("z3", search_path) is None:
        return "needs z3"
    times = measure(name, backend, "builtin", options)
    return times if isinstance(times, str) else f"{times['cpu'] / plain_cpu:.2f}x"


def time_cells(plain_cpu, checked_cpu, plain_wall, checked_wall):
    ratios = checked_cpu / plain_cpu, checked_wall / plain_wall
    return [f"{plain_cpu:.2f}", f"{checked_cpu:.2f}", *(f"{ratio:.2f}x" for ratio in ratios)]


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "models", nargs="*", default=MODELS, help="from tests/pytorch/architectures.py"
    )
    parser.add_argument("--backend", action="append", help="default: aot_eager and inductor")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--cap", type=float, default=60, help="seconds for a process with PyTorch's validator"
    )
    parser.add_argument("--z3-path", help="a folder with the z3 package, for PyTorch's validator")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure_here(options.models[0], options.backend[0])
        return
    for backend in options.backend or ("aot_eager", "inductor"):
        print_table(backend, options)


if __name__ == "__main__":
    main()
