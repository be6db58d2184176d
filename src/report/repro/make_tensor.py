def tensor(sizes, strides, offset, dtype, device, grad=False, leaf=True):
    span = offset + 1 + sum(max(n - 1, 0) * step for n, step in zip(sizes, strides))
    exact = not (dtype.is_floating_point or dtype.is_complex)
    data = torch.randint(2, [span]) if exact else torch.rand(span)
    made = data.to(device, dtype).as_strided(sizes, strides, offset).detach()
    return made.requires_grad_(grad) if leaf else made.requires_grad_(grad).clone()
