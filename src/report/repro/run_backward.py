def run(function, arguments):
    results = torch.utils._pytree.tree_leaves(function(*arguments))
    results, inputs = (
        [each for each in listed if getattr(each, "requires_grad", False)]
        for listed in (results, arguments)
    )
    seeds = [torch.ones_like(each) for each in results]
    return torch.autograd.grad(results, inputs, seeds, allow_unused=True)
