"""Seeded random expressions and dumps."""

import itertools
import math

from oracle import RAISES, Machine, Oracle, UnspecifiedError, differ

COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
BINARY = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "and", "or", *COMPARISONS]
UNARY_CALLS = [
    *["abs", "int", "float", "bool", "round", "int32", "int64", "torch.sym_int", "torch.sym_not"],
    *["math.floor", "math.ceil", "math.trunc", "math.sqrt", "math.isnan", "torch.sym_float"],
    "int.bit_length",
]
BINARY_CALLS = ["min", "max", "Fraction", "cdiv", "cmod", "torch.sym_max", "torch.sym_min"]
FLOATS = ["0.0", "0.5", "1.0", "2.0", "0.7", "2.5", "0.1", "1e308", "5e-324", "1e16", "math.inf"]


def literal(rng):
    kind = rng.random()
    if kind < 0.55:
        return str(rng.randint(0, 12))
    if kind < 0.7:
        return str(2 ** rng.choice([31, 53, 62, 63, 64, 100, 1023, 1024]) + rng.randint(-2, 2))
    if kind < 0.75:
        return rng.choice(["True", "False", "math.nan", "0x1F", "1_000", "0b101", ".5", "1.E2"])
    if kind < 0.9:
        return rng.choice(FLOATS)
    return repr(math.ldexp(rng.random(), rng.randint(-70, 70)))


def any_expression(rng, depth, leaf=literal):
    """The whole language, with brackets left out at random so that precedence is tested."""
    if depth <= 0:
        return leaf(rng)

    def operand():
        text = any_expression(rng, depth - rng.randint(1, 2), leaf)
        return f"({text})" if rng.random() < 0.7 or "not " in text or " if " in text else text

    kind = rng.random()
    if kind < 0.55:
        return f"{operand()} {rng.choice(BINARY)} {operand()}"
    if kind < 0.67:
        return f"{rng.choice(['-', '-', '+', '~', 'not '])}{operand()}"
    if kind < 0.8:
        return f"{rng.choice(UNARY_CALLS)}({operand()})"
    if kind < 0.91:
        return f"{rng.choice(BINARY_CALLS)}({operand()}, {operand()})"
    if kind < 0.94:
        return f"round({operand()}, {rng.randint(-3, 3)})"
    if kind < 0.96:
        return rng.choice(
            ["torch.sym_ite({}, {}, {})", "torch.sym_sum([{}, {}, {}])", "max({}, {}, {})"]
        ).format(operand(), operand(), operand())
    return f"{operand()} if {operand()} else {operand()}"


def size_expression(rng, depth, names):
    """What compilers do with sizes."""
    if depth <= 0:
        return (
            rng.choice(names) if rng.random() < 0.7 else str(rng.choice([-3, -1, 1, 2, 2, 3, 4, 6]))
        )
    left = size_expression(rng, depth - rng.randint(1, 2), names)
    right = size_expression(rng, depth - rng.randint(1, 3), names)
    form = rng.choice(
        ["({} + {})", "({} - {})", "({} * {})", "({} // {})", "({} % {})"] * 4
        + ["min({}, {})", "max({}, {})", "cdiv({}, {})", "cmod({}, {})", "({} & {})"]
        + ["({0} * {0} + {1})", "({} << abs({}))"]
    )
    return form.format(left, right)


def size_condition(rng, depth, names):
    if depth > 0 and rng.random() < 0.2:
        sides = (size_condition(rng, depth - 1, names) for _ in range(2))
        return f"({rng.choice([' and ', ' or ']).join(sides)})"
    if rng.random() < 0.2:
        return f"({size_expression(rng, depth, names)} % {size_expression(rng, 0, names)} == 0)"
    left, right = size_expression(rng, depth, names), size_expression(rng, depth - 1, names)
    return f"({left} {rng.choice(COMPARISONS)} {right})"


def float_expression(rng, depth):
    """Signs, scales and sums, among which many pairs are equal always, or nearly always."""
    if depth <= 0:
        return rng.choice(["x"] * 6 + ["y", "n", "1", "2", "2.0", "0.5", "4.0", "0.0", "0.1"])
    left, right = float_expression(rng, depth - 1), float_expression(rng, depth - rng.randint(1, 2))
    form = rng.choice(
        ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "(-{})"] * 3
        + ["abs({})", "max({}, {})", "float({})", "math.trunc({})", "({} // {})", "({} % {})"]
    )
    return form.format(left, right)


def outcomes(text, points):
    machine, values = Machine(), []
    for point in points:
        try:
            values.append(machine.evaluate(text, point))
        except (*RAISES, UnspecifiedError):
            values.append(None)
    return values


def near_identity(rng, make, points):
    """The pair among some random expressions that differs at the fewest points, but may differ."""
    candidates = list(dict.fromkeys([make() for _ in range(10)] + ["0", "1", *points[0]]))
    table = [outcomes(text, points) for text in candidates]

    def distance(pair):
        first, second = table[pair[0]], table[pair[1]]
        pairs = [(a, b) for a, b in zip(first, second, strict=True) if a is not None]
        return sum(b is None or differ(a, b) for a, b in pairs) + (len(pairs) < 2) * len(points)

    pairs = list(itertools.permutations(range(len(candidates)), 2))
    rng.shuffle(pairs)
    first, second = min((p for p in pairs if len(candidates[p[0]]) > 2), key=distance)
    return {"expr": candidates[first], "compiled": candidates[second]}


def boxed_dump(rng, whole_language):
    """A small dump, and the points of a box of its inputs. With `closed` there are no others."""
    names = ["a", "b", "i"][: rng.randint(1, 3)]
    closed = rng.random() < 0.5
    inputs, axes = [], []
    for name in names:
        low = rng.choice([-5, 0, 0, 1, 2])
        entry = {"symbol": name} | ({"min": low} if closed or low >= 0 else {})
        inputs.append(entry | ({"max": low + 8} if closed else {}))
        axes.append(range(low, low + 9))
    if whole_language and not closed and rng.random() < 0.4:
        inputs[0] = {"symbol": "a", "type": "float"}
        axes[0] = [0.0, 0.1, 0.5, 1.0, -1.5, 3.0, 1e308, 5e-324, math.inf, -math.inf, math.nan]
    elif whole_language and closed and rng.random() < 0.25:
        low = 2**53 + rng.choice([-4, 1])  # across the end of the exact floats, or beyond it
        inputs[0] |= {"min": str(low), "max": str(low + 8)}
        axes[0] = range(low, low + 9)
    elif whole_language and not closed:
        axes[0] = [*axes[0][:6], 2**53 - 1, 2**53, 2**53 + 1, 2**1024]
    points = [dict(zip(names, values, strict=True)) for values in itertools.product(*axes)]

    def leaf(rng):
        return rng.choice(names) if rng.random() < 0.6 else literal(rng)

    def make():
        if whole_language:
            return any_expression(rng, rng.randint(1, 3), leaf)
        maker = size_condition if rng.random() < 0.35 else size_expression
        return maker(rng, rng.randint(1, 3), names)

    content = {"format": "tv-dump", "version": 1, "inputs": inputs, "steps": [], "guards": []}
    oracle, accepted = Oracle(content), points
    for _ in range(rng.randint(0, 4)):
        wild = whole_language and rng.random() < 0.5
        content["guards"].append(make() if wild else size_condition(rng, rng.randint(0, 2), names))
        remaining = [point for point in accepted if is_true(oracle.accepts, point)]
        if remaining or rng.random() < 0.2:
            accepted = remaining
        else:
            content["guards"].pop()
    for _ in range(rng.randint(1, 3)):
        seen = rng.sample(accepted or points, min(len(accepted or points), rng.choice([3, 6, 24])))
        extra = {}
        if "i" in names and rng.random() < 0.5:
            extra["given"] = [f"0 <= i < {size_expression(rng, 1, names[:2])}"]
            truths = outcomes(extra["given"][0], seen)
            seen = [point for point, true in zip(seen, truths, strict=True) if true] or seen
        if rng.random() < 0.12:
            condition = size_condition(rng, 1, names)
            if whole_language and rng.random() < 0.5:
                condition = f"{rng.choice(names)} * 0.5 {rng.choice(COMPARISONS)} {leaf(rng)}"
            step = {"expr": condition, "compiled": f"not not {condition}", "check": True}
        else:
            step = near_identity(rng, make, seen)
        content["steps"].append(step | extra)
    return content, points, closed


def is_true(test, point):
    try:
        return test(point)
    except UnspecifiedError:
        return False
