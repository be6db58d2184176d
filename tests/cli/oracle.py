"""What a dump means, worked out by CPython alone. It shares no code with tv-check."""

import ast
import functools
import math
import operator
import re
import types
from fractions import Fraction

RAISES = (ArithmeticError, ValueError, TypeError)


class UnspecifiedError(Exception):
    """The expression's value is libm's, outside the language, or too large to work out."""


def integers_only(function):
    def checked(*arguments):
        if not all(isinstance(a, int) for a in arguments):
            raise UnspecifiedError
        return function(*arguments)

    return checked


def cdiv(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def wrapping(bits):
    return integers_only(lambda a: (a + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1))


def is_wide(value):
    return isinstance(value, int) and abs(value) > 2**53


def is_exact_power(base, exponent, result):
    if not all(math.isfinite(x) for x in (base, exponent)) or base in (0, 1) or exponent == 0:
        return True
    p, q = Fraction(exponent).as_integer_ratio()
    return abs(p) < 64 and q < 64 and Fraction(result) ** q == Fraction(base) ** p


class Machine:
    """Evaluates expressions, and notes when an integer beyond 2**53 becomes a float."""

    def __init__(self):
        self.widened = False
        self.names = {
            "binary": self.binary,
            "float": self.converting(float),
            "Fraction": Fraction,
            "cdiv": integers_only(cdiv),
            "cmod": integers_only(lambda a, b: a - b * cdiv(a, b)),
            "int32": wrapping(32),
            "int64": wrapping(64),
            "round": self.round,
            "math": types.SimpleNamespace(
                **{name: getattr(math, name) for name in ("floor", "ceil", "trunc", "inf", "nan")},
                sqrt=self.converting(math.sqrt),
                isnan=self.converting(math.isnan),
            ),
            "torch": types.SimpleNamespace(
                sym_max=self.promoting(max),
                sym_min=self.promoting(min),
                sym_int=int,
                sym_float=self.converting(float),
                sym_not=operator.not_,
                sym_sum=lambda terms: functools.reduce(
                    functools.partial(self.binary, "add"), terms, 0
                ),
                sym_ite=lambda condition, then, otherwise: then if condition else otherwise,
                _sym_sqrt=self.converting(math.sqrt),
            ),
        }

    def converting(self, function):
        def convert(value):
            self.widened |= is_wide(value)
            return function(value)

        return convert

    def promoting(self, choose):
        def promote(a, b):
            floats = isinstance(a, float) or isinstance(b, float)
            return self.converting(float)(choose(a, b)) if floats else choose(a, b)

        return promote

    @staticmethod
    def round(value, *digits):
        if digits and isinstance(digits[0], int) and abs(digits[0]) > 1000:
            raise UnspecifiedError
        return round(value, *digits)

    def binary(self, name, a, b):
        if name in ("pow", "lshift") and not isinstance(b, float) and abs(b) > 200:
            raise UnspecifiedError
        floats = isinstance(a, float) or isinstance(b, float)
        both_int = isinstance(a, int) and isinstance(b, int)
        if name == "pow":
            floats = floats or (both_int and b < 0) or b.denominator != 1
        if (floats and name not in BITWISE) or (name == "truediv" and both_int and b):
            self.widened |= is_wide(a) or is_wide(b)
        result = getattr(operator, name)(a, b)
        if isinstance(result, complex):
            raise ValueError("complex")
        if name == "pow" and floats and not is_exact_power(float(a), float(b), result):
            raise UnspecifiedError
        if isinstance(result, int) and result.bit_length() > 20000:
            raise UnspecifiedError
        return result

    def evaluate(self, text, values=None):
        self.widened = False
        return eval(compiled(text), self.names, values)


BITWISE = {"lshift", "rshift", "and_", "or_", "xor"}
OPERATOR_NAMES = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
}


class ThroughBinary(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = ast.Constant(OPERATOR_NAMES[type(node.op)])
        return ast.Call(ast.Name("binary", ast.Load()), [name, node.left, node.right], [])


@functools.lru_cache(maxsize=20000)
def compiled(text):
    tree = ThroughBinary().visit(ast.parse(text, mode="eval"))
    return compile(ast.fix_missing_locations(tree), "<dump>", "eval")


def differ(a, b):
    if isinstance(a, float) != isinstance(b, float):
        return True
    return a != b and not (a != a and b != b)


def key_of(entry):
    return entry.get("source") or entry["symbol"]


def number(value):
    if isinstance(value, str):
        return float(value) if value in ("inf", "-inf", "nan") else int(value)
    return value


class Scope(dict):
    """Inputs by name, and definitions evaluated where they are used."""

    def __init__(self, oracle, model):
        super().__init__()
        self.oracle, self.defined = oracle, {}
        for index, entry in enumerate(oracle.dump["inputs"]):
            self[entry.get("symbol")] = self[f"source{index}"] = number(model[key_of(entry)])

    def __missing__(self, name):
        machine = self.oracle.machine
        if name not in self.defined:
            text, before = self.oracle.defs[name], machine.widened
            try:
                self.defined[name] = (
                    machine.evaluate(self.oracle.plain(text), self),
                    machine.widened,
                )
            finally:
                machine.widened |= before
        value, widened = self.defined[name]
        machine.widened |= widened
        return value


class Oracle:
    def __init__(self, dump):
        self.dump, self.machine = dump, Machine()
        self.defs = {entry["name"]: entry["expr"] for entry in dump.get("defs", [])}
        self.sources = {e["source"]: i for i, e in enumerate(dump["inputs"]) if e.get("source")}
        longest_first = sorted(self.sources, key=len, reverse=True)
        self.pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?!\w)")
        self.plain = functools.cache(self.without_sources)

    def without_sources(self, text):
        if not self.sources:
            return text
        return self.pattern.sub(lambda match: f"source{self.sources[match[1]]}", text)

    def scope(self, model):
        return Scope(self, model)

    def value(self, text, scope):
        return self.machine.evaluate(self.plain(text), scope)

    def holds(self, condition, scope):
        try:
            return bool(
                self.value(condition if isinstance(condition, str) else condition["expr"], scope)
            )
        except RAISES:
            return False

    def accepts(self, model):
        for entry in self.dump["inputs"]:
            value = number(model[key_of(entry)])
            if "min" in entry and not value >= number(entry["min"]):
                return False
            if "max" in entry and not value <= number(entry["max"]):
                return False
        scope = self.scope(model)
        roles = ("guards", "assume", "asserts")
        return all(self.holds(c, scope) for role in roles for c in self.dump.get(role, []))

    def agrees(self, step, expected, scope):
        try:
            actual = self.value(step["compiled"], scope)
        except RAISES:
            return False
        return bool(expected) == bool(actual) if step.get("check") else not differ(expected, actual)

    def run(self, model):
        """Each step that an input reaches: its index, whether it is exempt, and its test."""
        scope = self.scope(model)
        for index, step in enumerate(self.dump["steps"]):
            if not all(self.holds(condition, scope) for condition in step.get("given", [])):
                continue
            try:
                expected = self.value(step["expr"], scope)
            except RAISES:
                if "given" in step:
                    continue
                return
            yield index, self.machine.widened, functools.partial(self.agrees, step, expected, scope)
            if step.get("check") and not expected:
                return

    def first_divergence(self, model):
        """The index of the step that diverges on an accepted input, or None."""
        steps = self.run(model)
        return next((index for index, exempt, agrees in steps if not exempt and not agrees()), None)

    def confirms(self, result):
        model = result["model"]
        return self.accepts(model) and self.first_divergence(model) == result["step"]
