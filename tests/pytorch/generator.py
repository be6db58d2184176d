"""Seeded random programs of size arithmetic and views, and a hunt for disagreements in them.

    python tests/pytorch/generator.py FIRST_SEED LAST_SEED

Each program is compiled once with the default backend, and run against eager PyTorch on every
size that its guards accept from a grid, and on the counterexample if there is one.
"""

import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SIZES = (2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 25)
LARGEST_INPUT = 10**7

ARITHMETIC = (
    "{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} * {k}", "{a} + {k}", "{k} - {a}", "-{a}",
    "{a} // {k}", "{a} // {k}", "{a} % {k}", "{a} // {size}", "{a} % {size}",
    "min({a}, {b})", "max({a}, {k})", "abs({a})", "{a} ** 2", "{a} >> 1", "{a} << 2", "{a} & 7",
    "{a} | 2", "math.ceil({a} / {k})", "math.floor({a} / {k})", "int({a} / {k})",
    "{a} if {b} > {k} else {size}",
)  # fmt: skip
# Each takes a matrix to a matrix.
VIEWS = (
    "{t}.t()", "{t}.flip(0)", "{t}.flip(1)", "{t}.roll({p}, 1)", "{t}[1:]", "{t}[:, ::{p}]",
    "{t}[: {t}.size(0) // 2 + 1]", "{t}.reshape({t}.size(1), {t}.size(0))", "{t}.reshape(1, -1)",
    "{t}.repeat(1, {p})", "{t}.repeat_interleave({p}, 1)", "{t} + 1", "{t}.cumsum(1)", "{t}.tril()",
    "F.pad({t}, ({p}, 1))", "F.pad({t}, (0, 0, 1, {p}))", "torch.cat([{t}, {t} * 2], 1)",
    "torch.cat([{t}[:1], {t}])", "F.max_pool1d({t}, 2, {p}, 1)", "{t}.unfold(1, 2, 1).sum(2)",
    "{t}[:, None].expand(-1, {p}, -1).flatten(0, 1)",
)  # fmt: skip


class Finding(NamedTuple):
    source: str
    verdict: str
    report: str
    wrong_at: tuple[int, int] | None  # a size at which eager and compiled disagree

    @property
    def is_our_fault(self):
        """A wrong result that passed, or an alarm that no input confirms."""
        if self.wrong_at is None:
            return self.verdict not in ("valid", "unknown", "far off")
        return self.verdict in ("valid", "far off")


def write_program(seed):
    choose = random.Random(seed)
    lines = ["n, m = x.shape"]
    if seed % 2:
        results = ["x"]
        for index in range(choose.randint(2, 4)):
            lines.append(
                f"t{index} = " + choose.choice(VIEWS).format(t=results[-1], p=choose.randint(2, 3))
            )
            results.append(f"t{index}")
        lines.append(f"return [{results[-1]} * 2]")
    else:
        values = ["n", "m"]
        for index in range(choose.randint(3, 6)):
            operands = {
                "a": values[-1],
                "b": choose.choice(values),
                "size": choose.choice("nm"),
                "k": choose.choice((-4, -3, -2, 2, 3, 4, 6)),
            }
            lines.append(f"v{index} = " + choose.choice(ARITHMETIC).format(**operands))
            values.append(f"v{index}")
        # Every value is a result, so that a later step cannot hide a wrong one.
        lines.append(f"return [x[0] + value for value in ({', '.join(values[2:])})]")
    return "def program(x):\n" + "".join(f"    {line}\n" for line in lines)


def make_program(seed):
    import torch

    scope = {"math": math, "torch": torch, "F": torch.nn.functional}
    exec(write_program(seed), scope)
    return scope["program"]


def examine(seed, folder):
    """Needs TV_CHECK=record, and TV_CHECK_DIR set to the empty `folder`."""
    import torch
    from tvcheck.runner import checker

    source, program = write_program(seed), make_program(seed)
    torch._dynamo.reset()
    compiled = torch.compile(program, dynamic=True, fullgraph=True)

    def disagrees(shape):
        x = torch.arange(math.prod(shape), dtype=torch.float64).view(shape)
        try:
            expected = program(x)
        except (ArithmeticError, RuntimeError):
            return False
        try:
            return not all(map(torch.equal, expected, compiled(x)))
        except (ArithmeticError, RuntimeError, TypeError):
            return True

    traced = (11, 14)
    wrong_at = traced if disagrees(traced) else None
    dumps = sorted(folder.glob("*/*.json"))
    if not dumps:
        return Finding(source, "not compiled", "", traced)
    command = [checker.find_program(), "--json", "--timeout", "60", dumps[0]]
    result = json.loads(subprocess.run(command, capture_output=True).stdout)
    shapes = list(itertools.product(SIZES, repeat=2))
    if "model" in result:
        # Dynamo may wrap a function that has no file, and then sees `x` as `args[0]`.
        name = "L['x']" if "L['x'].size()[0]" in result["model"] else "L['args'][0]"
        shapes.insert(0, tuple(result["model"][f"{name}.size()[{axis}]"] for axis in (0, 1)))
    with torch.compiler.set_stance("eager_on_recompile"):
        small = (shape for shape in shapes if math.prod(shape) <= LARGEST_INPUT)
        wrong_at = wrong_at or next(filter(disagrees, small), None)
    is_far_off = "far_off" in result and not result["undecided"]
    is_far_off = is_far_off and result["verdict"] == "unknown" and "undecided_in_code" not in result
    return Finding(
        source, "far off" if is_far_off else result["verdict"], result["report"], wrong_at
    )


def main(first, last):
    os.environ["TV_CHECK"] = "record"
    faults = 0
    for seed in range(int(first), int(last) + 1):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["TV_CHECK_DIR"] = folder
            finding = examine(seed, Path(folder))
        blame = ", our fault" if finding.is_our_fault else ""
        print(f"seed {seed}: {finding.verdict}, wrong at {finding.wrong_at}{blame}", flush=True)
        if finding.verdict != "valid" or finding.wrong_at:
            print(finding.source, finding.report, sep="\n")
        faults += finding.is_our_fault
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
