"""Our printer against sympy's arithmetic, and our reading of C++ against a C++ compiler."""

import itertools
import math
import random
import subprocess
from fractions import Fraction

import pytest
import sympy
from torch._inductor.cpp_builder import get_cpp_compiler
from torch.fx.experimental.symbolic_shapes import eval_is_non_overlapping_and_dense
from torch.utils._sympy.functions import FloorDiv, Max, Min, PythonMod
from tvcheck.claims.terms import UnsupportedTermError, apply
from tvcheck.text import c_code, density, python_code
from tvcheck.text.printer import Printer

A, B = sympy.symbols("a b", integer=True)


def truncated_quotient(left, right):
    return int(Fraction(left, right))


def evaluate(term, a, b):
    printer = Printer({})
    code = printer.text(term).code
    scope = {
        "a": a,
        "b": b,
        "math": math,
        "Fraction": Fraction,
        "cdiv": truncated_quotient,
        "cmod": lambda left, right: left - right * truncated_quotient(left, right),
    }
    for definition, name in printer.definitions.items():
        scope[name] = eval(definition, scope)
    return eval(code, scope)


def random_expression(choose, depth):
    if depth == 0:
        return choose.choice([A, B, sympy.Integer(choose.randint(-5, 5))])
    left, right = (random_expression(choose, depth - 1) for _ in range(2))
    divisor = B**2 + 1
    return choose.choice([
        left + right, left - right, left * right, -left, left**2, sympy.floor(left / 3),
        Min(left, right), Max(left, right),
        FloorDiv(left, divisor), PythonMod(left, divisor),
    ])  # fmt: skip


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_density_is_written_out_as_pytorch_computes_it(rank):
    names = [f"{role}{index}" for role in ("size", "stride") for index in range(rank)]
    call = f"{density.FUNCTION}({', '.join(f'{name} + 0' for name in names)})"
    from_guard = python_code.rewrite_inputs(call, names, str)
    from_term = Printer({}).text(apply(density.FUNCTION, *sympy.symbols(names))).code
    both = eval(f"lambda {', '.join(names)}: ({from_guard}, {from_term})")
    for values in itertools.product((0, 1, 2, 3, 6), repeat=2 * rank):
        expected = eval_is_non_overlapping_and_dense(values[:rank], values[rank:])
        assert both(*values) == (expected, expected)


def test_printed_expressions_mean_what_sympy_means():
    choose = random.Random(0)
    for _ in range(60):
        expr = random_expression(choose, 3)
        a, b = choose.randint(-9, 9), choose.randint(-9, 9)
        assert evaluate(expr, a, b) == expr.xreplace({A: sympy.Integer(a), B: sympy.Integer(b)}), (
            expr
        )


def test_shared_subterms_are_printed_once():
    expr = A
    for _ in range(40):
        expr = sympy.Add(expr, sympy.Mul(expr, B, evaluate=False), evaluate=False)
    printer = Printer({})
    assert len(printer.text(expr).code) + sum(map(len, printer.definitions)) < 5000
    assert evaluate(expr, 3, 1) == 3 * 2**40


def test_operators_keep_their_grouping():
    assert evaluate(apply("-", A, apply("-", B, 1)), 7, 3) == 5
    assert evaluate(apply("**", apply("negative", A), 2), 7, 3) == 49
    assert evaluate(apply("==", apply("<", A, B), False), 7, 3) is True
    assert evaluate(apply("*", A, apply("//", B, 2)), 7, 3) == 7


def random_c(choose, depth):
    """Unbracketed on purpose, so that precedence is tested."""
    if depth == 0:
        return choose.choice(["a", "b", f"{choose.randint(0, 9)}L", f"(-{choose.randint(1, 9)}L)"])
    left, right, third = (random_c(choose, depth - 1) for _ in range(3))
    return choose.choice([
        f"{left} {choose.choice(['+', '-', '*', '<', '==', '&&', '||', '&', '^', '|'])} {right}",
        f"({left} {choose.choice('/%')} {choose.choice(['3L', '(-4L)', 'b'])})",
        f"({left} ? {right} : {third})",
        f"std::max(static_cast<int64_t>({left}), static_cast<int64_t>({right}))",
        f"static_cast<int64_t>(std::floor(static_cast<double>({left}) / 4.0))",
        f"static_cast<int64_t>(({left}) * 0.75)",
        f"static_cast<long>(std::min(static_cast<double>({left}), static_cast<double>({right})))",
    ])  # fmt: skip


def test_c_code_means_what_a_compiler_makes_of_it(tmp_path):
    choose = random.Random(0)
    cases = [
        (random_c(choose, 3), choose.randint(-20, 20), choose.choice((-7, -2, 3, 5)))
        for _ in range(300)
    ]
    lines = "".join(
        f'{{ int64_t a = {a}, b = {b}; printf("%ld\\n", (long)({code})); }}\n'
        for code, a, b in cases
    )
    includes = "".join(
        f"#include <{name}>\n" for name in ("algorithm", "cmath", "cstdint", "cstdio")
    )
    (tmp_path / "cases.cpp").write_text(f"{includes}int main() {{\n{lines}}}\n")
    subprocess.run([get_cpp_compiler(), "-w", "cases.cpp", "-o", "cases"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "cases"], capture_output=True, check=True).stdout.split()
    for (code, a, b), expected in zip(cases, printed, strict=True):
        term = c_code.translate(code, {"a": (A, False), "b": (B, False)})
        assert evaluate(term, a, b) == int(expected), code


@pytest.mark.parametrize("code", ["a +", "(a", "a b", "mystery(a)", "c"])
def test_unreadable_c_code_is_refused(code):
    with pytest.raises(UnsupportedTermError):
        c_code.translate(code, {"a": (A, False)})


def test_inputs_of_a_guard_are_found_and_its_text_is_kept():
    code = "(math.floor(L['é#'].size()[0]) % max(2, get(L['d'], 0))) == 0  # why"
    rewritten = python_code.rewrite_inputs(code, {"get(L['d'], 0)"}, lambda name: f"<{name}>")
    assert rewritten == "(math.floor(<L['é#'].size()[0]>) % max(2, <get(L['d'], 0)>)) == 0"
