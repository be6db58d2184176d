"""Which of PyTorch's real faults each tool objects to, given only the call that is compiled.

python tests/bench/faults.py Z3_FOLDER
"""

import contextlib
import logging
import multiprocessing
import os
import sys
import tempfile
import warnings
from pathlib import Path

from measure import print_heading, print_row

TOOLS = ("first", "all", "PyTorch's validator", "its accuracy minifier")
OBJECTIONS = {
    "TranslationValidationError",
    "ValidationException",
    "BisectValidationException",
    "AccuracyError",
}
SECONDS = 120


def programs():
    """Each gives a function, the options of its compile, and the calls that show its fault."""
    import test_comparison_faults
    import test_known_faults

    def of_sizes(function, make, *sizes):
        return function, {"dynamic": True}, [make(size) for size in sizes]

    def of_values(make):
        function, arguments = make()
        return function, {}, [arguments]

    for name, fault in test_known_faults.FAULTS.items():
        yield name, lambda fault=fault: of_sizes(*fault)
    for name, (make, _) in test_comparison_faults.FAULTS.items():
        yield name, lambda make=make: of_values(make)


def is_wrong(make):
    import torch
    from test_comparison_faults import are_alike, outcome

    function, options, calls = make()
    compiled = torch.compile(function, **options)
    try:
        results = [(outcome(function, each), outcome(compiled, each)) for each in calls]
    except TypeError:
        return True
    return not all(
        a is b or (a is not None and b is not None and a.shape == b.shape and are_alike(a, b))
        for a, b in results
    )


def objects(make, tool):
    import torch
    import tvcheck

    function, options, (call, *_) = make()
    torch.fx.experimental._config.translation_validation = tool == TOOLS[2]
    if tool == TOOLS[3]:
        torch._dynamo.config.repro_after, torch._dynamo.config.repro_level = "aot", 4
    is_ours = tool in TOOLS[:2]
    try:
        with (
            tvcheck.validate(compare=tool, fail_on="layout")
            if is_ours
            else contextlib.nullcontext()
        ):
            result = torch.compile(function, **options)(*call)
            if result.requires_grad:
                result.sum().backward()
    except Exception as error:
        causes = (error, error.__context__, getattr(error, "inner_exception", None))
        return any(type(each).__name__ in OBJECTIONS for each in causes)
    return False


def in_fork(question, *arguments):
    """With empty caches. None if it crashes or takes too long."""

    def answer():
        os.chdir(folder)
        sys.modules["torch._dynamo.config"].debug_dir_root = folder
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
        os._exit(10 + question(*arguments))

    with tempfile.TemporaryDirectory() as folder:
        child = multiprocessing.get_context("fork").Process(target=answer)
        child.start()
        child.join(SECONDS)
        child.kill()
        child.join()
    return {10: False, 11: True}.get(child.exitcode)


def main(z3_folder):
    warnings.simplefilter("ignore")
    logging.disable()
    sys.path += [str(Path(__file__).parents[1] / "pytorch"), z3_folder]
    os.environ.update(TV_CHECK="0", TORCHINDUCTOR_COMPILE_THREADS="1")
    import torch._dynamo

    torch.set_num_threads(1)
    torch.compile(lambda x: x + 1)(torch.ones(2))  # The forks share its imports and probes.
    torch.compiler.reset()
    print_heading("fault", *TOOLS)
    rows = []
    for name, make in programs():
        if in_fork(is_wrong, make) is not False:
            rows.append([in_fork(objects, make, tool) for tool in TOOLS])
            print_row(name, *({True: "yes", False: "no", None: "fails"}[x] for x in rows[-1]))
    print_row(f"of {len(rows)}", *(column.count(True) for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
