"""The parser, the printer and the exact evaluator against CPython."""

import random
import sys

import pytest
from generate import any_expression
from oracle import RAISES, Machine, UnspecifiedError
from running import BUILD, run

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
sys.set_int_max_str_digits(0)


def ours(expressions):
    done = run(program=BUILD / "tests" / "evaluate_lines", input="\n".join(expressions) + "\n")
    return [line.split("\t") for line in done.stdout.splitlines()]


def cpython(text):
    try:
        value = Machine().evaluate(text)
    except UnspecifiedError:
        return None
    except RAISES:
        return "raises"
    return {"inf": "math.inf", "-inf": "-math.inf", "nan": "math.nan"}.get(repr(value), repr(value))


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_agree_with_eval(seed):
    rng = random.Random(seed)
    expressions = [any_expression(rng, rng.randint(1, 4)) for _ in range(5000)]
    compared = 0
    for text, (value, printed) in zip(expressions, ours(expressions), strict=True):
        assert value != "error", (text, printed)
        expected = cpython(text)
        if expected is not None and value != "inexact":
            assert value == expected, text
            assert cpython(printed) == expected, (text, printed)
            compared += 1
    assert compared > 0.9 * len(expressions)


def test_printing_and_parsing_again_changes_nothing():
    rng = random.Random(10)
    once = ours([any_expression(rng, 4) for _ in range(2000)])
    assert ours([printed for _, printed in once]) == once


@pytest.mark.parametrize(
    "text",
    [
        *[
            "7 // -2",
            "-7 % 2",
            "-2 ** 2",
            "2 ** -1",
            "2 ** 3 ** 2",
            "1 < 2 < 3 != 3",
            "(1 < 2) < 2",
        ],
        *[
            "not 1 == 2",
            "0 and 1 // 0",
            "1 or 1 // 0",
            "1 if 1 else 1 // 0",
            "True + True",
            "~True",
        ],
        *[
            "float(2 ** 53 + 1)",
            "float(2 ** 53 + 3)",
            "(10 ** 30 + 1) / 10 ** 29",
            "1 / 10 ** 199 / 1e124",
        ],
        *[
            "2 ** 53 + 1 == 2.0 ** 53",
            "round(2.5)",
            "round(-3.5)",
            "round(25, -1)",
            "round(2.675, 2)",
        ],
        *["-1 >> 100", "-5 & 3", "-5 ^ -9", "5.5 // -2", "-0.0 % 3", "(-8) ** 0.5", "0.0 ** -1"],
        *[
            "min(1, 1.0)",
            "max(math.nan, 1)",
            "max(1, math.nan)",
            "torch.sym_max(3, 1.0)",
            "4 ** 0.5",
        ],
        *[
            "Fraction(1, 22) * 44",
            "Fraction(7, -2) // 1",
            "int(math.inf)",
            "1e22",
            "1e16",
            "0.0001",
        ],
    ],
)
def test_corner(text):
    assert ours([text])[0][0] == cpython(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("math.log2(1024)", "10.0"),
        ("math.log2(1000)", "inexact"),
        ("2 ** 0.5", "inexact"),
        ("math.log2(0)", "raises"),
        ("mystery(1)", "inexact"),
        ("0 and mystery(1)", "0"),
        ("2 ** 2 ** 2 ** 2 ** 2 ** 2", "inexact"),
        ("1 << 10 ** 14", "inexact"),
        ("0 << 10 ** 14", "0"),
    ],
)
def test_what_cannot_be_known_exactly_is_not_guessed(text, value):
    assert ours([text])[0][0] == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 +", "column 4: expected a value, but the expression ends"),
        ("(1 + 2", "column 7: expected ')', but the expression ends"),
        ("1 2", "column 3: expected an operator, found '2'"),
        ("1 = 2", "column 3: expected an operator, found '='"),
        ("1 if 2", "column 7: expected 'else', but the expression ends"),
        ("1 + not 2", "column 5: expected a value, found 'not'"),
        ("2 * größe + 1", "column 5: unknown name größe"),
        ("1 + L['x'].size()[0] * 2", "column 5: unknown name L['x'].size()[0]"),
        ("x.size()[0]", "column 1: unknown name x.size()[0]"),
        ("abs(1, 2)", "column 1: abs() does not take 2 arguments"),
        ("012", "column 1: this is not a valid number"),
    ],
)
def test_syntax_error_names_column_and_cause(text, message):
    assert ours([text]) == [["error", message]]
