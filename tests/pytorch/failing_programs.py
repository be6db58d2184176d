"""Compiles that fail, each in its own way. `# here` marks the line that the note must point at."""

from unittest import mock

import torch
from torch._inductor import lowering
from torch.export import Dim
from torch.utils.checkpoint import checkpoint

aten = torch.ops.aten


def fullgraph(function, **options):
    return torch.compile(function, **{"fullgraph": True, "backend": "eager", **options})


def crashing(*_, **__):
    raise ArithmeticError("planted")


def secret_block(secret_x):
    return torch.sin(secret_x) * 2  # here


def secret_model(secret_x, secret_bias, secret_scale):
    unrelated = secret_bias.cos()
    return secret_block(secret_x.t()[1:] * secret_scale), unrelated


def lowering_crash():
    x = torch.full((4, 6), 31337.0, dtype=torch.float64, requires_grad=True)
    torch.compile(secret_model, dynamic=True)(x, torch.ones(3), 3)


def backward_crash():
    def f(x):
        return torch.sin(x)  # here

    torch.compile(f)(torch.ones(4, requires_grad=True)).sum().backward()


def custom_backend_crash():
    def backend(graph, inputs):
        for node in graph.graph.nodes:
            if node.target is torch.sin:
                raise NotImplementedError("no such kernel")
        return graph

    torch.compile(secret_model, backend=backend)(torch.ones(4, 6), torch.ones(3), 3)


def wrong_shapes():
    layer = torch.nn.Linear(5, 2)

    def f(x):
        return layer(x.relu())  # here

    torch.compile(f, backend="eager")(torch.ones(3, 4))


def unsupported_python():
    def f(x):
        y = x + 1
        print(y)  # here
        return y

    fullgraph(f)(torch.ones(3))


def unsupported_operator():
    def f(x):
        return torch.equal(x, x + 1)  # here

    fullgraph(f)(torch.ones(3))


def program_raises():
    def f(x):
        if x.dim() != 2:
            raise ValueError("wants a matrix")  # here
        return x + 1

    fullgraph(f)(torch.ones(3))


def branch_on_tensor():
    def f(x):
        if x.sum() > 0:  # here
            return x + 1
        return x - 1

    fullgraph(f)(torch.ones(3))


def guard_on_data():
    def f(x, count):
        k = count.item()
        torch._check(k >= 3)
        if k > 5:  # here
            return x + 1
        return x - 1

    with torch._dynamo.config.patch(capture_scalar_outputs=True):
        fullgraph(f)(torch.ones(3), torch.tensor([7]))


def guard_that_always_holds():
    def f(x, count):
        k = count.item()
        if (k * k + k) % 2 == 0:  # here
            return x + 1
        return x - 1

    with torch._dynamo.config.patch(capture_scalar_outputs=True):
        fullgraph(f)(torch.ones(3), torch.tensor([7]))


def marked(size, **bounds):
    x = torch.ones(size)
    torch._dynamo.mark_dynamic(x, 0, **bounds)
    return x


def specialised_size():
    def f(x):
        return x + torch.ones(8)  # here

    torch.compile(f, backend="eager")(marked(8))


def range_too_wide():
    def f(x):
        if x.size(0) > 5:  # here
            return x + 1
        return x - 1

    torch.compile(f, backend="eager")(marked(8, min=4, max=100))


def range_wide_enough():
    def f(x):
        n = x.size(0)
        if (n * n + n) % 2 == 0:  # here
            return x + 1
        return x - 1

    torch.compile(f, backend="eager")(marked(8, min=4, max=100))


def export_range(strict=False):
    class Model(torch.nn.Module):
        def forward(self, x, y):
            if x.size(0) % 4 == 0:  # here
                return x + y
            return x - y

    rows = {0: Dim("rows", max=64)}
    inputs = torch.ones(8, 2), torch.ones(8, 2)
    torch.export.export(Model(), inputs, dynamic_shapes=(rows, rows), strict=strict)


def strict_export_range():
    export_range(strict=True)


def export_on_data():
    class Model(torch.nn.Module):
        def forward(self, x):
            found = x.nonzero()
            if found.size(0) > 2:  # here
                return found + 1
            return found

    torch.export.export(Model(), (torch.ones(8),), strict=False)


def export_branch():
    class Model(torch.nn.Module):
        def forward(self, x):
            return x + 1 if x.sum() > 0 else x  # here

    torch.export.export(Model(), (torch.ones(8),), strict=False)


def export_equal_sizes():
    class Model(torch.nn.Module):
        def forward(self, x, y):
            return x + y  # here

    shapes = {0: Dim("a")}, {0: Dim("b")}
    torch.export.export(
        Model(), (torch.ones(4), torch.ones(4)), dynamic_shapes=shapes, strict=False
    )


def loop_on_data():
    def f(x, count):
        for _ in range(count.item()):  # here
            x = x + 1
        return x

    with torch._dynamo.config.patch(capture_scalar_outputs=True):
        fullgraph(f)(torch.ones(3), torch.tensor([7]))


def crash_in_a_subgraph():
    def block(x):
        return torch.sin(x) * 2  # here

    def f(x, scale):
        with torch.no_grad():
            shift = torch.einsum("ij,ij->", x, x.T)
        return checkpoint(block, x[..., None] * scale + shift, use_reentrant=False)

    torch.compile(f, dynamic=True)(torch.ones(3, 3, requires_grad=True), 0.5)


def planted(case):
    """The fault in PyTorch that the case needs, to hold while it and its script run."""
    operator = {
        lowering_crash: aten.sin.default,
        crash_in_a_subgraph: aten.sin.default,
        backward_crash: aten.cos.default,
    }.get(case)
    return mock.patch.dict(lowering.lowerings, {operator: crashing} if operator else {})
