"""Identities of IEEE doubles, and what an unknown function can tell apart."""

import collections
import itertools
import math
import os
import random

import pytest
from generate import float_expression, outcomes
from oracle import Oracle
from running import algebra_alone, check, check_many, dump

INPUTS = [{"symbol": name, "type": "float" if name in "xy" else "int"} for name in "xynm"]
FLOATS = [0.0, -0.0, 0.1, -2.5, 5e-324, -1.5e-323, 1.7e308, math.inf, -math.inf, math.nan]
POINTS = [
    {"x": x, "y": y, "n": n, "m": m}
    for x, y, (n, m) in itertools.product(FLOATS, FLOATS, [(0, -3), (3, 7), (2**53, 1 - 2**53)])
]
SEED = os.environ.get("TV_SEED", "0")


def claim(text, guards=()):
    return dump([text.split(" is ")], guards, INPUTS)


@pytest.mark.parametrize(
    "identity",
    [
        "1 - 0.01 * x is 1.0 + -0.01 * x",
        "1 - 0.01 * n is 1.0 + -0.01 * n",
        "x - y is -(y - x)",
        "-(x + y) is -x - y",
        "-(x * y) is x * -y",
        "-x * -y is y * x",
        "-(x / y) is x / -y",
        "x * -n is -(n * x)",
        "n / -m is -(n / m)",
        "n / m is float(n) / float(m)",
        "0 - x is x / -1",
        "x / -4 is -0.25 * x",
        "x / 0.5 is x + x",
        "x ** 1 is - -x",
        "abs(x - y) is abs(y - x)",
        "-x < -y is y < x",
        "max(x, y) is -min(-x, -y)",
        "y / (1 - x) is -y / (x - 1.0)",
        "int(1 - (1 - x) / y) is int(1.0 + (x + -1.0) / y)",
        "max(0.0, x) is max(float(math.trunc(0.0)), x)",
        "torch.sym_max(0.0, n - m) is float(max(math.trunc(0.0), n - m))",
        "torch.sym_max(0.0, n - x) is float(max(math.trunc(0.0), -x + n))",
        "torch.sym_max(0.0, float(n) - m) is float(max(math.trunc(0.0), n - m))",
        "torch.sym_min(2.0, n) is float(min(n, 2))",
        "max(0.0, n) == max(math.trunc(0.0), n) is True",
        "max(0.0, float(n * n) - m) is float(max(math.trunc(0.0), math.trunc(float(n * n) - m)))",
    ],
)
def test_an_exact_identity_needs_no_z3(identity):
    content = claim(identity)
    result = check(content, "--stats")
    assert (result["verdict"], result["stats"]["sent_to_z3"]) == ("valid", 0)
    oracle = Oracle(content)
    assert all(oracle.first_divergence(point) is None for point in POINTS)


@pytest.mark.parametrize(
    "near_identity",
    [
        "x / 10 is x * 0.1",
        "x * 2.0 * 0.5 is x",
        "x * 1.2676506002282294e+30 * 1.418129833677085e+278 is x * math.inf",
        "x - x is 0.0",
        "-x % y is -(x % y)",
        "max(x, y) is max(y, x)",
        "max(0.0, n) is max(math.trunc(0.0), n)",
        "torch.sym_max(0.0, n - m) is max(math.trunc(0.0), n - m)",
        "max(0.0, n - x) is float(max(math.trunc(0.0), math.trunc(n - x)))",
    ],
)
def test_a_near_identity_is_refuted(tmp_path, near_identity):
    content = claim(near_identity)
    assert algebra_alone(tmp_path, [content])[0]["proved"] == [0]
    result = check(content)
    assert result["verdict"] == "diverges" and Oracle(content).confirms(result)


def look_alikes(count):
    """Pairs of expressions that agree on some ordinary numbers."""
    rng, ordinary = (
        random.Random(SEED),
        [{"x": 1.5, "y": -5.0, "n": 3}, {"x": -7.0, "y": 2.0, "n": 8}],
    )
    groups = collections.defaultdict(set)
    for _ in range(20 * count):
        text = float_expression(rng, rng.randint(1, 3))
        values = outcomes(text, ordinary)
        if "x" in text and None not in values:
            groups[tuple(values)].add(text)
    alike = [sorted(group) for group in groups.values() if len(group) > 1]
    return [rng.sample(rng.choice(alike), 2) for _ in range(count)]


def test_the_algebra_proves_no_look_alike_that_differs(tmp_path):
    contents = [dump([pair], inputs=INPUTS) for pair in look_alikes(300)]
    seen = collections.Counter()
    for content, result in zip(contents, algebra_alone(tmp_path, contents), strict=True):
        oracle = Oracle(content)
        differs = any(oracle.first_divergence(point) is not None for point in POINTS)
        assert not (differs and result["proved"][0]), content["steps"]
        seen.update(differs=differs, proved=result["proved"][0])
    assert min(seen["differs"], seen["proved"]) > len(contents) / 8, seen


@pytest.mark.parametrize("flags", [[], ["--no-algebra"]], ids=["algebra", "z3"])
@pytest.mark.parametrize(
    ("guard", "first", "second"),
    [
        *[
            ("True", *pair)
            for pair in itertools.combinations(["True", "1", "1.0", "Fraction(1, 1)"], 2)
        ],
        ("True", "0.0", "-0.0"),
        ("True", "math.nan", "-math.nan"),
        ("True", "math.nan", "math.inf - math.inf"),
        ("True", "n > 0", "int(n > 0)"),
        ("True", "+(n > 0)", "n > 0"),
        ("True", "max(True, 1)", "max(1, True)"),
        ("True", "(n > 0) & True", "(n > 0) & 1"),
        ("True", "g(n) + 0", "g(n)"),
        ("True", "-float(n)", "float(-n)"),
        ("x == 0", "x", "0.0"),
        ("x == y", "x", "y"),
        ("x == y", "max(x, y)", "max(y, x)"),
        ("x == x", "x + 0.0", "x"),
        ("x == x", "0.0 - x", "-x"),
        ("x >= 0", "abs(x)", "x"),
        ("x != x and y != y", "x", "y"),
        ("x != x", "abs(x)", "x"),
        ("n < 0", "0 / n", "0.0"),
    ],
)
def test_an_unknown_function_tells_equal_values_apart(flags, guard, first, second):
    content = claim(f"f({first}, 2) is f({second}, 2)", [guard])
    assert check(content, *flags)["verdict"] == "unknown"


@pytest.mark.parametrize(
    "same",
    [
        "f(n > 0) is f(0 < n)",
        "f(max(n, m)) is f(max(m, n))",
        "f(1 - 0.01 * n) is f(1.0 + -0.01 * n)",
        "f(x * (n + n)) is f(x * (2 * n))",
        "f(g(n + n)) is f(g(2 * n))",
        "f(0.0 * -3) is f(-0.0)",
    ],
)
def test_an_unknown_function_gives_equal_results_for_the_same_arguments(same):
    assert check(claim(same))["verdict"] == "valid"


def test_a_computed_zero_has_the_sign_that_python_gives_it(tmp_path):
    numbers = ["0.0", "-0.0", "0", "3", "-3", "3.0", "-3.0", "5e-324", "-5e-324"]
    forms = [f"{{}} {operator} {{}}" for operator in ("+", "-", "*", "/", "//", "%")]
    forms += [
        "min({}, {})",
        "torch.sym_max({}, {})",
        "-{}",
        "abs({})",
        "math.sqrt({})",
        "round({}, 1)",
    ]
    texts = sorted({form.format(a, b) for form in forms for a in numbers for b in numbers})
    values = {text: repr(outcomes(text, [{}])[0]) for text in texts}
    steps = [
        (f"f({text})", f"f({value})") for text, value in values.items() if value in numbers[:2]
    ]
    contents = [dump([step], inputs="") for step in steps]
    verdicts = [result["verdict"] for result in check_many(tmp_path, contents)]
    assert len(steps) > 100
    assert [step for step, verdict in zip(steps, verdicts, strict=True) if verdict != "valid"] == []


def test_the_ranges_of_unrelated_loops_do_not_hinder_a_proof():
    square = "(n // -2) * (n // -2)"
    step = {
        "expr": f"math.trunc({square} / -2)",
        "compiled": f"math.trunc(float({square}) / float(-2))",
        "given": ["0 <= i", "i < n"],
    }
    result = check(dump([step], ["2 <= n"], [{"symbol": "n"}, {"symbol": "i"}]), "--stats")
    assert (result["verdict"], result["stats"]["sent_to_z3"]) == ("valid", 0)
