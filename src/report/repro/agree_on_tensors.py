def agree(a, b):
    try:
        torch.testing.assert_close(a, b, rtol=1e-2, atol=1e-3, equal_nan=True)
    except (AssertionError, TypeError) as difference:
        print(difference)
        return False
    return True
