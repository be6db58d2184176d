"""Recompiles of four kinds and one miscompile, for `tv-check explain`, `cover` and `report`."""

import torch


@torch.compile
def attend(scores):
    n = scores.size(0)
    if n % 8 == 0:
        return scores.view(-1, 8).softmax(1).flatten()
    return scores.softmax(0)


@torch.compile
def running_sum(x):
    total = x[0]
    for i in range(1, x.size(0)):
        total = total + x[i]
    return total


@torch.compile(dynamic=True)
def project(x, bias):
    return (x * 2).sum(1) + bias.sum()


@torch.compile(dynamic=True)
def blocks(x):
    return x.new_ones(-((x.size(0) // 2) // -3))


for n in (16, 32, 64):
    attend(torch.randn(n))
for n in (3, 4, 6):
    running_sum(torch.randn(n, 2))
for rows, width in ((4, 4), (6, 4), (1, 4)):
    project(torch.randn(rows, 7), torch.randn(width))
blocks(torch.randn(12))
