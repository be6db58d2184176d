"""The rules of docs/dump-format.md, one by one."""

import pytest
from oracle import Oracle
from running import check, dump, report

SIZE = [{"source": "L['x'].size()[0]", "symbol": "n", "hint": 12, "min": 0}]
WRONG_AT_5 = ("n == 5", "False")


def step(expr, compiled, **fields):
    return {"expr": expr, "compiled": compiled, **fields}


def verdict(*arguments, **fields):
    content = dump(*arguments, **fields)
    result = check(content)
    if result["verdict"] == "diverges" and "mystery" not in str(content):
        assert Oracle(content).confirms(result)
    return result["verdict"]


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        (step("1 // (n - 5)", "1 // (n - 5)"), "valid"),
        (step("1 // (n - 5)", "1 // (n - 5)", given=[]), "diverges"),
        (step("n != 5", "n - 5", check=True), "valid"),
        (step("n != 5", "n - 5", check=True, given=["n > 7"]), "diverges"),
        (step("n != 5", "n != 5"), "diverges"),
        (step("mystery(n)", "mystery(n)"), "diverges"),
        (step("mystery(n)", "mystery(n)", check=True), "unknown"),
        (step("1 // mystery(n)", "1 // mystery(n)"), "unknown"),
    ],
)
def test_an_earlier_step_may_end_the_run(earlier, expected):
    assert verdict([earlier, WRONG_AT_5], inputs=SIZE) == expected


BRANCH = [*SIZE, {"symbol": "b0", "type": "bool"}, {"symbol": "u0", "min": 0}]


@pytest.mark.parametrize("flags", [[], ["--no-algebra"]])
@pytest.mark.parametrize(("inside", "taken"), [("b0", True), ("not b0", False)])
def test_a_check_in_a_branch_binds_only_that_branch(flags, inside, taken):
    def after_check(later, emitted="u0 < 4"):
        steps = [step("u0 < 4", emitted, check=True, given=[inside]), later]
        content = dump(steps, inputs=BRANCH)
        result = check(content, *flags)
        assert result["verdict"] == "valid" or Oracle(content).confirms(result)
        return result.get("step"), result.get("model", {}).get("b0")

    assert after_check(step("min(u0, 3)", "u0", given=[inside])) == (None, None)
    assert after_check(step(f"min(u0, 3) if {inside} else u0", "u0")) == (None, None)
    assert after_check(step("min(u0, 3)", "u0")) == (1, not taken)
    assert after_check(step("n", "n"), emitted=f"u0 < 4 and {inside}") == (None, None)
    for emitted in ("u0 < 3", "u0 < 5", "True", "u0 // 0"):
        assert after_check(step("n", "n"), emitted) == (0, taken)


@pytest.mark.parametrize("inside", ["b0", "not b0"])
@pytest.mark.parametrize("condition", ["u0 > 4", "n > 12", "False", "1 // (n - 12)"])
def test_a_check_in_a_branch_does_not_fail_the_traced_call(inside, condition):
    steps = [step(condition, f"bool({condition})", check=True, given=[inside]), ("n + n", "2 * n")]
    result = check(dump(steps, inputs=BRANCH))
    assert (result["verdict"], result["warnings"]) == ("valid", [])


def test_a_later_check_does_not_excuse_an_earlier_step():
    assert verdict([WRONG_AT_5, step("n != 5", "n != 5", check=True)]) == "diverges"


@pytest.mark.parametrize(
    ("expr", "compiled", "expected"),
    [
        ("int(float(n))", "n", "valid"),
        ("n", "int(float(n))", "diverges"),
        ("n * math.nan", "math.nan", "unknown"),
        ("math.nan", "math.inf - math.inf", "valid"),
        ("n > 0", "1 if n > 0 else 0", "valid"),
        ("Fraction(2 * n, 2)", "n", "valid"),
        ("n // 1", "n / 1", "diverges"),
        ("n * 0.7 + 1", "1.0 + 0.7 * float(n)", "valid"),
        ("int(n * 0.7) >= 0 or n < 0", "True", "valid"),
        ("n * 0.1 + 0.2 + 0.3", "n * 0.1 + 0.5", "diverges"),
        ("mystery(2 * n)", "mystery(n + n)", "valid"),
        ("mystery(n)", "n", "unknown"),
        ("math.log10(n * n + 11) > 1", "True", "unknown"),
        ("n ** -1", "0", "diverges"),
    ],
)
def test_meaning_of_a_step(expr, compiled, expected):
    assert verdict([(expr, compiled)], inputs=SIZE) == expected


def test_a_float_input_may_be_nan():
    inputs = [{"symbol": "x", "type": "float", "hint": 1.5}]
    assert check(dump([("x == x", "True")], inputs=inputs))["model"] == {"x": "nan"}
    assert verdict([("x == x", "True")], ["not math.isnan(x)"], inputs) == "valid"
    assert verdict([("math.sqrt(2 / x) >= 0", "True")], ["not math.isnan(x)"], inputs) == "valid"


def test_model_values_keep_their_types_and_digits():
    inputs = [{"symbol": "b", "type": "bool"}, {"symbol": "x", "type": "float"}, {"symbol": "n"}]
    content = dump([("b and x == 3 and n == 10 ** 30 + 1", "False")], ["b"], inputs)
    assert '"model": {"b": true, "x": 3.0, "n": 1000000000000000000000000000001}' in (
        report(content, "--json").stdout
    )


def test_the_first_step_that_any_input_breaks_is_reported():
    rare = ("n * n - 1234 * n == 4321 * 3087", "False")
    result = check(dump([("n + n", "2 * n"), rare, ("n", "n + 1")], inputs=SIZE))
    assert (result["step"], result["model"]) == (1, {"L['x'].size()[0]": 4321})


@pytest.mark.parametrize("wrong", range(7))
def test_halving_finds_the_first_of_several(wrong):
    steps = [(f"n + {i}", f"{i} + n") for i in range(wrong)]
    steps += [(f"n == {1000 - i}", "False") for i in range(wrong, 7)]
    assert check(dump(steps, inputs=SIZE), "--no-algebra")["step"] == wrong


def test_without_bisection_the_steps_that_fail_together_are_listed():
    steps = [("3 * n == 3003", "False"), ("n", "n + 1"), ("n", "n"), ("n", "n + 2")]
    result = check(dump(steps, inputs=SIZE), "--no-bisect")
    assert (result["step"], result["failing"], result["undecided"]) == (1, [1, 3], [0])


def test_an_undecided_earlier_step_is_said():
    result = check(dump([("mystery(n)", "n"), WRONG_AT_5], inputs=SIZE))
    assert (result["verdict"], result["step"], result["undecided"]) == ("diverges", 1, [0])
    assert "1 earlier step stayed undecided" in result["report"]


def test_the_model_of_a_slice_is_completed_past_unrelated_checks():
    checks = [step(f"u{i} > {1000 + i}", f"u{i} > {1000 + i}", check=True) for i in range(30)]
    names = "n " + " ".join(f"u{i}" for i in range(30))
    assert verdict([*checks, WRONG_AT_5], inputs=names) == "diverges"


def test_dead_names_what_is_involved():
    content = dump(guards=["n > 3", "m > 0"], assume=["n < 9"], asserts=["n > 8"], inputs="n m")
    result = check(content)
    assert result["verdict"] == "dead"
    assert result["report"].splitlines()[2:] == [
        "  ==> n > 8    (assert)",
        "  ==> n < 9    (assume)",
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"guards": ["n > 12"]}, "dead"),
        ({"guards": ["1 // (n - 12)"]}, "dead"),
        ({"guards": ["False"]}, "dead"),
        ({"assume": ["n > 12"]}, "dead"),
        ({"guards": ["n != 12"], "steps": [WRONG_AT_5]}, "diverges"),
        ({"guards": ["mystery(n)"]}, "unknown"),
        ({"guards": ["n ** 0.145 > 1.4"]}, "valid"),
        ({"steps": [("1 // (n - 12)", "1 // (n - 12)")]}, "unknown"),
        ({"incomplete": ["steps"]}, "unknown"),
        ({"incomplete": ["steps"], "steps": [WRONG_AT_5]}, "diverges"),
        ({"incomplete": ["guards"], "steps": [WRONG_AT_5]}, "unknown"),
        ({"inputs": [{"symbol": "n", "min": 3, "max": 2}]}, "dead"),
    ],
)
def test_verdict(fields, expected):
    assert verdict(**({"inputs": SIZE} | fields)) == expected


def test_a_lost_exception_warns_and_the_verdict_stays():
    result = check(dump([("(n - 4) // (n - 4)", "1")], inputs=SIZE))
    assert result["verdict"] == "valid"
    assert result["warnings"] == [
        "-: warning: (n - 4) // (n - 4) raises ZeroDivisionError for L['x'].size()[0] = 4, "
        "but it was compiled as 1, which returns 1"
    ]
    assert check(dump([("(n - 4) // (n - 4)", "1")], ["n > 4"], SIZE))["warnings"] == []


def test_the_longest_source_wins():
    inputs = [{"source": "a.b"}, {"source": "a.b[0]"}, {"source": "len(a - 1)"}, {"symbol": "max"}]
    result = check(dump([("max(a.b[0], max) + len(a - 1)", "a.b")], ["a.b == 1"], inputs))
    assert result["model"] == {"a.b": 1, "a.b[0]": 0, "len(a - 1)": 0, "max": 0}


@pytest.mark.parametrize(
    ("guard", "expr", "compiled", "expected"),
    [
        ("n <= 4096", "int(n / 3 * 3)", "n", "valid"),
        ("n <= 4096", "int(n / 49 * 49)", "n", "diverges"),
        ("n <= 60000", "n * n * n % 60013 == 12839", "False", "diverges"),
        ("n <= 48 and n % 7 != 0", "n * 0.1 * 3 == 2.1000000000000005", "False", "valid"),
        ("n <= 20", "mystery(n)", "mystery(n + 1)", "unknown"),
    ],
)
def test_a_small_range_is_run_whole(guard, expr, compiled, expected):
    assert verdict([(expr, compiled)], [guard], SIZE) == expected


@pytest.mark.parametrize(
    ("expr", "compiled"),
    [
        ("n * (n + 1) // 2 * 2", "n * n + n"),
        ("(n * n * n - n) % 6", "0"),
        ("2 ** n // 2", "2 ** (n - 1)"),
        ("(n >> m) >> n", "n >> (m + n)"),
    ],
)
def test_squares_and_powers_need_no_z3(expr, compiled):
    result = check(dump([(expr, compiled)], ["n >= 2 and m >= 0"], "n m"), "--stats")
    assert (result["verdict"], result["stats"]["sent_to_z3"]) == ("valid", 0)
