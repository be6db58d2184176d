"""Serves one of the models of serving.py, and prints what it compiled as JSON.

serving_job.py warm MODEL               200 random requests after warm_up
serving_job.py serve MODEL [EXPLAINED]  a few requests, after following a file of `explain --json`
"""

import json
import random
import sys
from pathlib import Path

import serving
import torch
import tvcheck
from torch._dynamo.utils import counters

TEXT = {"batch": (1, 8), "length": (2, 4096)}
IMAGES = {"height": (32, 512), "width": (32, 512)}
PROMPTS = [{"batch": b, "length": n} for b, n in [(1, 5), (2, 9), (3, 17), (1, 12), (4, 3)]]
PICTURES = [
    {"batch": b, "height": h, "width": w} for b, h, w in [(2, 40, 40), (2, 48, 40), (3, 36, 44)]
]


def graphs():
    return counters["stats"]["unique_graphs"]


def random_size(generator, low, high):
    """Most guards are about small sizes, and large ones take long."""
    if generator.random() < 0.02:
        return high
    return round(low * (high / low) ** generator.random() ** 2)


def warm(name):
    ranges = IMAGES if name == "resnet" else TEXT
    call = getattr(serving, name)(backend="eager")
    result = tvcheck.warm_up(call, **ranges)
    generator = random.Random(0)
    with torch.compiler.set_stance("fail_on_recompile"):
        for _ in range(200):
            call(**{size: random_size(generator, *ends) for size, ends in ranges.items()})
    return {"verdict": result.verdict, "calls": result.calls_made, "report": str(result)}


def serve(name, explained=None):
    is_text = name.startswith("llama")
    steps = json.loads(Path(explained).read_text())["recommendation"] if explained else []
    dynamic = {"dynamic": True} if any(step["kind"] == "dynamic" for step in steps) else {}
    request = getattr(serving, name)(backend="eager", **dynamic)
    dimensions = {"0": "batch", "1": "length", "2": "height", "3": "width"}

    def call(**sizes):
        request(**{dimensions[keyword[-1]]: size for keyword, size in sizes.items()})

    for step in steps:
        exec(step["code"] or "", {"torch": torch, "tvcheck": tvcheck, "call": call})
    at_start = graphs()
    for sizes in PROMPTS if is_text else PICTURES:
        request(**sizes)
    return {"at start": at_start, "serving": graphs() - at_start}


print(json.dumps({"warm": warm, "serve": serve}[sys.argv[1]](*sys.argv[2:])))
