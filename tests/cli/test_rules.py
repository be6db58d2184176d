"""Each rule of the algebra: a claim that needs it, proved without it, and a false one beside it."""

import itertools
import math
import re
from typing import NamedTuple

import pytest
from oracle import Oracle
from running import algebra_alone, check, dump


class Claim(NamedTuple):
    guards: str
    expr: str
    compiled: str


class Rule(NamedTuple):
    true: Claim
    false: Claim  # alike, but the rule's condition fails
    z3_proves_it: bool = True  # else it is tried on every point of a box alone


POSITIVE = "a > 0 and b > 0"
RULES = {
    "divide-negative-divisor": Rule(
        Claim("", "a // -3", "-a // 3"), Claim("", "a // 3", "-(-a // 3)")
    ),
    "divide-out-multiples": Rule(
        Claim("b > 0", "(a * b + c) // b", "a + c // b"),
        Claim("", "a", "a if b else (a * b) // (b + 1)"),
        z3_proves_it=False,
    ),
    "divide-small": Rule(Claim("0 <= a < b", "a // b", "0"), Claim("0 <= a <= b", "a // b", "0")),
    "divide-negated": Rule(
        Claim("", "-(-a // 4)", "(a + 3) // 4"), Claim("b != 0", "(-a - 1) // b", "-(a // b) - 1")
    ),
    "divide-by-factor": Rule(
        Claim("0 <= b < 4", "(4 * a + b) // 12", "a // 3"),
        Claim("0 <= b <= 4", "(4 * a + b) // 12", "a // 3"),
    ),
    "divide-by-equation": Rule(
        Claim("c > 0 and a * b == c * i", "(a * b) // c", "i"),
        Claim("c > 0 and a * b == c * i + 1", "(a * b) // c", "i"),
        z3_proves_it=False,
    ),
    "divide-nested": Rule(
        Claim("", "(a // 2) // 3", "a // 6"), Claim("b != 0", "(a // 2) // b", "a // (2 * b)")
    ),
    "max-decided": Rule(
        Claim(POSITIVE, "max(1, a + b)", "a + b"), Claim("a >= 0", "max(1, a)", "a")
    ),
    "compare-by-bounds": Rule(
        Claim("a >= 2", "3 * a > 5", "True"), Claim("a >= 1", "3 * a > 5", "True")
    ),
    "compare-cancel-factor": Rule(
        Claim("a > 0", "a * b >= a * c", "b >= c"), Claim("a >= 0", "a * b >= a * c", "b >= c")
    ),
    "equal-indivisible": Rule(
        Claim("", "2 * a + 4 * b == 1", "False"), Claim("", "2 * a + 3 * b == 1", "False")
    ),
    "equal-zero-product": Rule(
        Claim("a != 0", "a * b == 0", "b == 0"), Claim("a != 0", "a * b == 1", "b == 1")
    ),
    "equal-by-equation": Rule(
        Claim("a * b == 6", "a * b * c", "6 * c"), Claim("a * b >= 6", "a * b * c", "6 * c")
    ),
    "bit-mask": Rule(
        Claim("", "a & -6", "a - a % 2 - 4 * (a // 4 % 2)"), Claim("b > 0", "a & b", "a % (b + 1)")
    ),
    "power-expand": Rule(
        Claim("b == 3", "a ** b", "a * a * a"), Claim("b >= 3", "a ** b", "a * a * a")
    ),
    "power-split": Rule(
        Claim("0 <= a < 60", "2 ** (a + 1)", "2 << a"),
        Claim("a >= -1", "2 ** (a + 1)", "2 * 2 ** a"),
    ),
    "float-identity": Rule(
        Claim("", "x * 1.0 + 0.0", "x"), Claim("", "x * 3.0 / 3.0", "x"), z3_proves_it=False
    ),
    "float-sign": Rule(
        Claim("", "1 - 0.01 * x", "1.0 + -0.01 * x"),
        Claim("", "-x // 2.0", "-(x // 2.0)"),
        z3_proves_it=False,
    ),
    "float-reciprocal": Rule(
        Claim("", "x / 2.0", "x * 0.5"), Claim("", "x / 5e-324", "x * math.inf"), z3_proves_it=False
    ),
    "float-double": Rule(
        Claim("", "x + x", "2 * x"), Claim("", "x + -x", "0.0"), z3_proves_it=False
    ),
    "float-scale": Rule(
        Claim("", "x * 2.0 * 4.0", "8.0 * x"),
        Claim("", "x * 0.5 * 4.0", "2.0 * x"),
        z3_proves_it=False,
    ),
    "float-whole": Rule(
        Claim("", "float(a) - b", "float(int(float(a) - b))"),
        Claim("", "float(a) / 2 - b", "float(int(float(a) / 2 - b))"),
        z3_proves_it=False,
    ),
    "float-rounds-once": Rule(
        Claim("b > 0", "float(a) / float(b)", "a / b"),
        Claim("", "x * 0.0", "0.0"),
        z3_proves_it=False,
    ),
    "float-exact": Rule(
        Claim("", "int(a * 4.0)", "4 * a"), Claim("", "a", "int(float(a))"), z3_proves_it=False
    ),
    "float-floor-quotient": Rule(
        Claim("b > 0", "math.ceil(a / b)", "-(-a // b)"),
        Claim("b == 3", "a // b", "math.floor(a / b)"),
        z3_proves_it=False,
    ),
    "float-exact-remainder": Rule(
        Claim("", "a // 3.0", "float(a // 3)"),
        Claim("", "a // 0.1", "float(10 * a)"),
        z3_proves_it=False,
    ),
    "float-error": Rule(
        Claim("0 <= i < b <= 2**31 and 0 < a <= 2**31", "int(i * (a / b)) < a", "True"),
        Claim("0 <= i <= b <= 2**31 and b > 0 and 0 < a <= 2**31", "int(i * (a / b)) < a", "True"),
        z3_proves_it=False,
    ),
    "float-root-of-square": Rule(
        Claim("", "int(math.sqrt(a * a))", "abs(a)"),
        Claim("", "int(math.sqrt(a * a))", "a"),
        z3_proves_it=False,
    ),
    "libm-root": Rule(
        Claim("-99 < a < 99", "int((a * a) ** 0.5)", "abs(a)"),
        Claim("-99 < a < 99", "int((a * a * a * a) ** 0.25)", "a * a"),
        z3_proves_it=False,
    ),
    "float-root-bounds": Rule(
        Claim("0 <= a <= 4503599627370496", "int(math.sqrt(a)) * int(math.sqrt(a)) <= a", "True"),
        Claim("0 <= a <= 4503599627370496", "int(math.sqrt(a)) * int(math.sqrt(a)) < a", "True"),
        z3_proves_it=False,
    ),
    "substitute": Rule(
        Claim("a == b + 1", "a * c", "b * c + c"), Claim("a >= b + 1", "a * c", "b * c + c")
    ),
    "substitute-multiple": Rule(
        Claim("a % 4 == 0", "a // 4 * 4 * b", "a * b"), Claim("a % 4 <= 1", "a // 4 * 4", "a")
    ),
    "exclude-end": Rule(
        Claim("a >= 1 and a != 1", "a >= 2", "True"), Claim("a >= 0 and a != 1", "a >= 2", "True")
    ),
    "bound-by-fact": Rule(
        Claim("a < b and b < c", "a + 2 <= c", "True"), Claim("a < b", "a + 2 <= b", "True")
    ),
    "bound-loop-quotient": Rule(
        Claim(f"{POSITIVE} and c > 0 and 0 <= i < a * b", "i // b * c + c <= a * c", "True"),
        Claim(f"{POSITIVE} and 0 <= i", "i // b < a", "True"),
        z3_proves_it=False,
    ),
    "split-cases": Rule(
        Claim("", "a if a > b else b", "max(a, b)"), Claim("", "a if a > b + 1 else b", "max(a, b)")
    ),
}
SMALL = range(-7, 8)
EDGES = [sign * (2**53 + offset) for sign in (1, -1) for offset in (-3, -1, 0, 1, 3 * 2**53 + 1)]
FLOATS = [0.0, -0.0, 0.1, -2.5, 5e-324, 1.7e308, math.inf, -math.inf, math.nan]


def dump_of(claim):
    names = sorted(set(re.findall(r"\b[abcix]\b", " ".join(claim))))
    inputs = [{"symbol": name, "type": "float" if name == "x" else "int"} for name in names]
    return dump([(claim.expr, claim.compiled)], [claim.guards or "True"], inputs)


def counterexamples(content):
    names = [entry["symbol"] for entry in content["inputs"]]
    edges = [] if "**" in str(content) or len(names) > 2 else EDGES
    axes = [FLOATS if name == "x" else [*SMALL, *edges] for name in names]
    points = (dict(zip(names, values, strict=True)) for values in itertools.product(*axes))
    oracle = Oracle(content)
    accepted = [point for point in points if oracle.accepts(point)]
    assert accepted
    return [point for point in accepted if oracle.first_divergence(point) is not None]


def test_every_rule_is_tested():
    assert set(check(dump(), "--stats")["stats"]["rules"]) == set(RULES)


@pytest.mark.parametrize("name", RULES)
def test_rule_proves_what_is_true(tmp_path, name):
    content = dump_of(RULES[name].true)
    (result,) = algebra_alone(tmp_path, [content])
    assert result["proved"] == [1] and result["fired"][name]
    assert counterexamples(content) == []
    if RULES[name].z3_proves_it:
        assert check(content, "--no-algebra")["verdict"] == "valid"


@pytest.mark.parametrize("name", RULES)
def test_rule_does_not_prove_what_is_false(tmp_path, name):
    content = dump_of(RULES[name].false)
    assert counterexamples(content)
    assert algebra_alone(tmp_path, [content])[0]["proved"] == [0]
    result = check(content)
    assert result["verdict"] == "diverges" and Oracle(content).confirms(result)
