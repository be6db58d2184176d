"""A program for the canary to watch. It prints what must be the same with and without it."""

import copy
import time

import torch

calls = torch.zeros((), dtype=torch.int64)
# Only the backends move the clock, so that no verdict depends on how busy the machine is.
delays_so_far = []
time.perf_counter = lambda: float(sum(delays_so_far))
delay = delays_so_far.append


def slow(graph, _):
    return lambda *args: (delay(50), graph(*args))[1]


def wasteful(graph, _):
    return lambda *args: (torch.empty(1 << 24), graph(*args))[1]


def slow_to_start(graph, _):
    """Neither slower nor larger, once compilation and warm-up are left out."""
    delay(300)
    delays = [100, 100]

    def run(*args):
        if delays:
            delay(delays.pop())
        if len(delays) == 1:
            torch.empty(1 << 24)
        return graph(*args)

    return run


def secret_step(x):
    calls.add_(1)
    return (x @ x).relu()


@torch.compile(backend="eager")
def inner(x):
    return x + 1


@torch.compile(backend="eager")
def outer(x):
    x = inner(x)
    torch._dynamo.graph_break()
    return inner(x)


for backend in (slow, wasteful, slow_to_start):
    torch._dynamo.reset()
    step = torch.compile(secret_step, backend=backend)
    for side in (16, 24) if backend is slow else (16,):
        print(sum(step(torch.ones(side, side)).sum().item() for _ in range(9)))

torch.manual_seed(0)
model = copy.deepcopy(torch.compile(torch.nn.Linear(4, 4), backend="eager"))
for _ in range(7):
    loss = model(outer(torch.ones(4))).sum()
print(int(calls), loss.item(), list(model.state_dict()))
print(torch.cond(torch.tensor(True), torch.sin, torch.cos, (torch.zeros(1),)))
