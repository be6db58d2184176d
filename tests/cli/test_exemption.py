"""The rule that exempts a step where an integer beyond 2**53 becomes a float."""

import pytest
from oracle import Oracle
from running import check, dump

SIZE = [{"symbol": "n", "hint": 8, "min": 0}, {"symbol": "b0", "type": "bool"}]
NOTHING_PROVED = "nothing was proved: it is exempt where an integer beyond 2**53 becomes a float"
CAVEAT = "not for integers beyond 2**53"
both_provers = pytest.mark.parametrize("flags", [[], ["--no-algebra"]], ids=["algebra", "z3"])


def kept(expr, **fields):
    return {"expr": expr, "compiled": expr, **fields}


@both_provers
@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        (kept("n * 0.5 <= 100", check=True), "valid"),
        (kept("n * 0.5 <= 100", check=True, given=[]), "valid"),
        (kept("n * 0.5 <= 100", check=True, given=["n > 1000"]), "valid"),
        (kept("n * 0.5 <= 100", check=True, given=["b0"]), "diverges"),
        (kept("n * 0.5 >= 1", check=True), "diverges"),
        (kept("n * 0.5 <= 100"), "diverges"),
        (kept("1 // (n * 0.5 <= 100)"), "valid"),
        (kept("1 // (n * 0.5 <= 100)", given=[]), "diverges"),
        (kept("1 // (n * 0.5 <= 100)", check=True), "valid"),
        (kept("1 // (n * 0.5 <= 100)", check=True, given=[]), "diverges"),
    ],
)
def test_an_exempt_step_ends_the_run_as_it_does_in_python(flags, earlier, expected):
    content = dump([earlier, ("n == 2 ** 60", "False")], inputs=SIZE)
    result = check(content, *flags)
    assert result["verdict"] == expected
    assert expected == "valid" or Oracle(content).confirms(result)


def test_a_conversion_that_overflows_ends_the_run_without_a_warning():
    result = check(dump([("int(float(n))", "n"), ("n >= 2 ** 1024", "False")], inputs=SIZE))
    assert (result["verdict"], result["warnings"]) == ("valid", [])


def test_what_follows_a_check_through_a_float_needs_no_z3():
    steps = [kept("n * 0.5 <= 100", check=True), ("min(n, 200)", "n")]
    result = check(dump(steps, inputs=SIZE), "--stats")
    assert (result["verdict"], result["stats"]["sent_to_z3"]) == ("valid", 0)
    assert CAVEAT not in result["report"]


@both_provers
@pytest.mark.parametrize(
    ("guards", "steps"),
    [
        (["n >= 2"], [("n < 9223372036854775807 * 1.0", "False")]),
        (["n > 2 ** 53"], [("int(n * 1.0)", "0")]),
        ([], [("int((n + 2 ** 60) / 1)", "0")]),
        ([], [("int(mystery(n)) + 2 ** 60 * 1.0", "0.0")]),
        ([], [{"expr": "int(n * 1.0)", "compiled": "0", "given": ["n > 2 ** 53"]}]),
        ([], [kept("n > 2 ** 53", check=True), ("int(n * 1.0)", "0")]),
        (["n <= 20"], [("int(n * 2 ** 54 / n) + int(n / 3 * 3)", "0")]),
    ],
)
def test_a_step_that_is_always_exempt_is_not_proved(flags, guards, steps):
    result = check(dump([*steps, steps[-1]], guards, [{"symbol": "n", "min": 1}]), *flags)
    assert (result["verdict"], result["undecided"]) == ("unknown", [len(steps) - 1, len(steps)])
    assert NOTHING_PROVED in result["report"] and CAVEAT not in result["report"]


@both_provers
@pytest.mark.parametrize(
    "fields",
    [
        {
            "inputs": [{"symbol": "n", "hint": 2**40}],
            "steps": [("int(float(n * 65536))", "n << 16")],
        },
        {"steps": [kept("n * 7 == 8638", check=True), ("int(float(n + m))", "m + n")]},
        {"steps": [{"expr": "int(float(n))", "compiled": "n", "given": ["m * 7 == 8638"]}]},
    ],
)
def test_an_input_that_is_not_exempt_is_looked_for(flags, fields):
    result = check(dump(**({"inputs": "n m"} | fields)), *flags)
    assert result["verdict"] == "valid" and CAVEAT in result["report"]


@both_provers
@pytest.mark.parametrize(
    "step",
    [
        ("n + 2 ** 60 * 1.0", "2 ** 60 * 1.0 + n"),
        {"expr": "int(float(n))", "compiled": "0", "given": ["False"]},
    ],
)
def test_a_step_that_holds_even_where_it_is_exempt_is_proved(flags, step):
    assert check(dump([step], inputs=SIZE), *flags)["verdict"] == "valid"


def test_an_exempt_step_casts_no_doubt_on_a_later_divergence():
    result = check(dump([("2 ** 60 * 1.0", "0"), ("n == 5", "False")], inputs=SIZE))
    assert (result["verdict"], result["step"], result["undecided"]) == ("diverges", 1, [])
