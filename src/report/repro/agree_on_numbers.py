def agree(a, b):
    equal = a == b or (a != a and b != b)
    return equal and isinstance(a, float) == isinstance(b, float)
