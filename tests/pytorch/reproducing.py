"""Runs `tv-check reduce` and `tv-check repro`, and the scripts that come of them."""

import contextlib
import io
import runpy
import subprocess

import torch
from tvcheck.patching import activation
from tvcheck.runner import checker


def tv_check(*arguments, **options):
    command = [checker.find_program(), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def made(command, dump, output, *options):
    done = tv_check(command, dump, "-o", output, "--timeout", "120", *options)
    assert done.returncode == 0, done.stderr
    return output


@contextlib.contextmanager
def unvalidated():
    activation.deactivate()
    try:
        yield
    finally:
        activation.activate()


def run_script(path):
    """Its exit status and output. It runs in this process, which saves importing PyTorch again."""
    torch._dynamo.reset()
    output, status = io.StringIO(), 0
    with (
        unvalidated(),
        torch._dynamo.config.patch(
            capture_scalar_outputs=False, capture_dynamic_output_shape_ops=False
        ),
        torch.enable_grad(),
        contextlib.redirect_stdout(output),
    ):
        try:
            runpy.run_path(str(path))
        except SystemExit as ending:
            status = ending.code
    torch.set_printoptions(profile="default")
    return status, output.getvalue()
