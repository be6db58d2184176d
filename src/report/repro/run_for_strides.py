def run(function, arguments):
    results = torch.utils._pytree.tree_leaves(function(*arguments))
    return [
        [stride for size, stride in zip(each.size(), each.stride(), strict=True) if size > 1]
        for each in results
        if isinstance(each, torch.Tensor)
    ]
