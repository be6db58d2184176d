"""Small programs that PyTorch compiles correctly, with the shapes that each is traced at."""

import math

import torch
import torch.nn.functional as F

PROGRAMS = {}


def add(name, function, *shapes):
    PROGRAMS[name] = function, shapes


# Views
add("flatten", lambda x: (x + 1).flatten() * 2, (5, 6, 7))
add("split_heads", lambda x: x.view(x.size(0), 4, -1).transpose(0, 1).contiguous(), (5, 12))
add("transposed_reshape", lambda x: x.t().reshape(-1) + 1, (5, 7))
add("permuted_reshape", lambda x: x.permute(2, 0, 1).reshape(x.size(2), -1).cos(), (4, 5, 6))
add("strided_slice", lambda x: x[1::2, :-1] * 2, (9, 6))
add("halves", lambda x: x[: x.size(0) // 2].sum(0) + x[x.size(0) // 2 :].sum(0), (10, 7))
add("chunk", lambda x: torch.stack([part.sum() for part in x.chunk(3)]), (11,))
add("unfold", lambda x: x.unfold(0, 3, 2).sum(1), (13,))
add("diagonal", lambda x: x.diagonal(1) + 1, (6, 9))
add("expand", lambda x, y: x[:, None].expand(-1, y.size(0)) + y, (5,), (7,))
add("repeat", lambda x: x.repeat(2, 3) + 1, (5, 7))
add("flip", lambda x: x.flip(0, 1) + 1, (5, 7))
add("roll", lambda x: x.roll(2, 1) + 1, (5, 7))
add("pixel_shuffle", lambda x: F.pixel_shuffle(x, 2) + 1, (3, 8, 5, 7))
add("windows", lambda x: x.view(-1, 4, x.size(1) // 4, 4).transpose(1, 2).flatten(2) + 1, (12, 20))
add("triangle", lambda x: x.tril(-1) + x.triu(2), (6, 9))

# Padding
add("constant_pad", lambda x: F.pad(x, (1, 2, 3, 0)) + 1, (5, 7))
add("pad_to_multiple", lambda x: F.pad(x, (0, (4 - x.size(0) % 4) % 4)).view(-1, 4).sum(1), (13,))
add("pad_of_reshape", lambda x: F.pad(x.t().reshape(-1), (3, 2)) * 2, (5, 7))
add("reflect_pad", lambda x: F.pad(x, (2, 1), mode="reflect") + 1, (3, 5, 9))
add("replicate_pad", lambda x: F.pad(x, (2, 1, 1, 2), mode="replicate") + 1, (3, 5, 9))
add("circular_pad", lambda x: F.pad(x, (2, 1), mode="circular") + 1, (3, 5, 9))
add("crop", lambda x: F.pad(x, (-1, -2)) + 1, (5, 9))

# Pooling
add("max_pool", lambda x: F.max_pool2d(x, 3, 2, 1), (2, 3, 13, 17))
add("max_pool_ceil", lambda x: F.max_pool2d(x, 2, ceil_mode=True), (2, 3, 13, 17))
add("avg_pool", lambda x: F.avg_pool2d(x, 3, 2, 1, count_include_pad=False), (2, 3, 13, 17))
add("avg_pool_1d", lambda x: F.avg_pool1d(x, 4, 3), (2, 3, 19))
add("adaptive_pool", lambda x: F.adaptive_avg_pool2d(x, (3, 4)), (2, 5, 13, 17))
add("global_pool", lambda x: x.mean((2, 3)), (2, 3, 13, 17))
add("convolution", lambda x: F.conv1d(x[:, None], x.new_ones(2, 1, 3), stride=2).relu(), (5, 19))

# Interpolation
add("nearest", lambda x: F.interpolate(x, scale_factor=2), (2, 3, 5, 7))
add("nearest_to_size", lambda x, y: F.interpolate(x, size=y.shape), (2, 3, 5, 7), (9, 11))
add("bilinear", lambda x: F.interpolate(x, scale_factor=2, mode="bilinear"), (2, 3, 5, 7))
add(
    "linear",
    lambda x: F.interpolate(x, 2 * x.size(2), mode="linear", align_corners=True),
    (2, 3, 7),
)

# Concatenation
add("cat", lambda x, y: torch.cat([x, y]) + 1, (5, 7), (6, 7))
add("cat_columns", lambda x, y: torch.cat([x.sin(), y.cos(), x], 1), (5, 7), (5, 4))
add("cat_reshaped", lambda x, y: torch.cat([x.t().flatten(), y.t().flatten()]) * 2, (5, 7), (4, 6))
add("stack", lambda x: torch.stack([x, -x], -1).flatten(1), (5, 7))
add(
    "rotate_half", lambda x: torch.cat([-x[:, x.size(1) // 2 :], x[:, : x.size(1) // 2]], 1), (5, 8)
)

# Arithmetic on sizes
add("ceiling_division", lambda x: x.new_ones((x.size(0) + 3) // 4), (13,))
add("float_ceiling", lambda x: x.new_ones(math.ceil(x.size(0) / 4)), (13,))
add("sum_of_sizes", lambda x: x.new_ones(sum(x.shape)), (5, 7))
add(
    "powers_and_shifts",
    lambda x: x.new_ones(x.size(0) ** 2 + (x.size(0) << 1) + (x.size(0) >> 1)),
    (5,),
)
add("bits", lambda x: x * ((x.size(0) & 6) | 1), (13,))
add(
    "clamped_bits",
    lambda x: x[0] + min((math.ceil(x.size(1) / -3) % x.size(1) | 2) - len(x), len(x)),
    (11, 14),
)
add("clamped_size", lambda x: x.new_ones(max(min(x.size(0), 20), 4)), (13,))
add("scaled", lambda x: x / math.sqrt(x.size(1)), (5, 7))
add("fmod_of_index", lambda x: x + torch.fmod(torch.arange(x.size(0)) - 3, 4), (9,))
add("strides", lambda x: x * x.stride(0), (5, 7))


# Data-dependent sizes
def checked_item(x):
    count = (x > 0).sum().item()
    torch._check(count >= 0)
    torch._check(count <= x.size(0))
    return x.new_ones(count) * 2


def two_masks(x, y):
    return torch.cat([x[x > 0], y[y < 0]]) + 1


def equal_counts(x):
    first, second = x[x > 0], x[x * 2 > 0]
    torch._check(first.size(0) == second.size(0))
    return first + second


def conditional(x):
    return torch.cond(
        x.sum() > 0, lambda x: x.flatten().cos(), lambda x: x.t().flatten().sin(), (x,)
    )


add("nonzero", lambda x: (x > 0).nonzero() * 2, (5, 7))
add("boolean_mask", lambda x: x[x > 0].sin(), (13,))
add("masked_rows", lambda x: x[x[:, 0] > 0].sum(1), (13, 5))
add("masked_select", lambda x: x.masked_select(x > 0).sum() + x.view(20), (4, 5))
add("unique", lambda x: x.round().unique() + 1, (13,))
add("checked_item", checked_item, (13,))
add("float_item", lambda x: x * x.sum().item(), (13,))
add("two_masks", two_masks, (13,), (9,))
add("equal_counts", equal_counts, (13,))
add("conditional", conditional, (5, 7))
add("gather", lambda x: x[x.argmax(1) % x.size(0)].t() + 1, (5, 7))
