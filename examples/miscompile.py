"""An ordinary PyTorch script that torch.compile gets wrong. Run it with and without TV_CHECK=1."""

import torch


def blocks(x):
    # One block for every three pairs, rounding up.
    return x.new_ones(-((x.size(0) // 2) // -3))


compiled = torch.compile(blocks, dynamic=True)
for size in (12, 7):
    x = torch.zeros(size)
    print(f"size {size}: eager gives {len(blocks(x))} blocks, compiled {len(compiled(x))}")
