"""A function that branches on a rare remainder, warmed up so that no request recompiles it."""

import torch
import tvcheck


@torch.compile
def score(tokens):
    if tokens.size(1) % 997 == 613:
        return tokens.flip(1).cumsum(1)
    return tokens.cumsum(1)


def request(batch, length):
    return score(torch.ones(batch, length + 1))


print(tvcheck.warm_up(request, batch=(1, 8), length=(2, 4096)))
