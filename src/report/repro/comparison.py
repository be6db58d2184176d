def outcome(function, arguments):
    try:
        result = run(function, arguments())
        # A view that exceeds its storage raises only when it is read.
        return torch.utils._pytree.tree_map_only(torch.Tensor, torch.clone, result)
    except torch._dynamo.exc.TorchDynamoException as error:
        print(f"PyTorch {torch.__version__} does not compile it: {error}")
        sys.exit(2)
    except Exception as error:
        return error


wrong = False
for arguments in (traced, failing):
    want, got = outcome(program, arguments), outcome(compiled, arguments)
    raised = [isinstance(each, Exception) for each in (want, got)]
    same = all(raised) if any(raised) else agree(want, got)
    print(f"{arguments.__name__} input: eager {want!r}, compiled {got!r}")
    wrong = wrong or not same
print(f"eager and compiled {'disagree' if wrong else 'agree'} on PyTorch {torch.__version__}")
sys.exit(int(wrong))
