"""Logarithms, roots, interpolations and bit tricks on sizes up to 2**31."""

import math
import random

import pytest
from running import check, dump

INPUTS = [{"symbol": name, "min": 1, "max": 2**31} for name in "nm"] + [{"symbol": "i", "min": 0}]
POWER = "n & (n - 1) == 0"
# A claim, and the guards that it needs.
WITH_LIBM = [
    ("2 ** math.ceil(math.log2(n)) >= n",),
    ("2 ** math.ceil(math.log2(n)) < 2 * n",),
    ("1 << int(math.log2(n)) <= n",),
    ("math.ceil(math.log2(n + m)) == (n + m - 1).bit_length()",),
    ("2.0 ** math.floor(math.log2(n / 8)) * 8 <= n",),
    ("2 ** int(math.log2(n)) == n", POWER),
    ("int(n ** 0.5) ** 2 <= n",),
    ("(int(n ** (1 / 2)) + 1) ** 2 > n",),
    ("math.ceil((n + m) ** 0.5) ** 2 >= n + m",),
    ("int(n ** 0.5) == int(math.sqrt(n))",),
    ("int((m * m) ** 0.5) == m",),
    ("round((m * m) ** 0.5) == m",),
    ("int((n - 1) ** 0.5) == m", "n == m * m + 1"),
]
EXACT = [
    ("int(math.sqrt(m * m)) == m",),
    ("int(n ** 0.5) * (m + 1) - int(n ** 0.5) == m * int(n ** 0.5)",),
    ("math.sqrt(4 * (n - 9) ** 2) == 2 * abs(n - 9)",),
    ("(math.ceil(math.sqrt(n)) - 1) ** 2 < n",),
    ("int(math.sqrt(n)) ** 2 <= n",),
    ("math.ceil(math.sqrt(n)) ** 2 >= n",),
    ("(math.floor(math.sqrt(3 * n + 1)) + 1) ** 2 > 3 * n",),
    ("int(i * (n / m)) < n", "i < m"),
    ("math.floor((i + 0.5) * (n / m)) <= n - 1", "i < m"),
    ("int(i * ((n - 1) / m)) <= n - 1", "i <= m"),
    ("int(i / m * n) < n", "i < m"),
    ("n % 2 == 0", POWER, "n > 1"),
    ("n % 8 == 0", "(n - 1) & n == 0", "n >= 8"),
    ("n % 4 == 0", "n & -n == n", "n > 2"),
    ("1 << (n - 1).bit_length() >= n",),
    ("n >> n.bit_length() == 0",),
    ("(2 * n).bit_length() == n.bit_length() + 1",),
]
FALSE = [
    ("2 ** math.floor(math.log2(n)) >= n",),
    ("2 ** math.ceil(math.log2(n)) > n",),
    ("int(math.sqrt(n)) ** 2 == n",),
    ("int(n ** 0.5) ** 2 >= n",),
    ("math.ceil(n ** 0.5) ** 2 > n",),
    ("int(n ** 0.75) ** 2 <= n",),
    ("int(i * (n / m)) < n", "i <= m"),
    ("int(i * (n / m)) < n - 1", "i < m"),
    ("math.ceil(math.sqrt(n)) ** 2 > n",),
    ("(math.ceil(math.sqrt(n - 1)) - 1) ** 2 < n - 1",),
    ("n % 2 == 0", POWER),
    ("1 << n.bit_length() < 2 * n",),
]


def answer(claim, *guards, inputs=INPUTS):
    return check(dump([(claim, "True")], guards, inputs))


@pytest.mark.parametrize("case", WITH_LIBM + EXACT, ids=lambda case: case[0])
def test_true_claims_are_proved(case):
    result = answer(*case)
    assert result["verdict"] == "valid"
    assert ("libm" in result["report"]) == (case in WITH_LIBM)


@pytest.mark.parametrize("case", FALSE, ids=lambda case: case[0])
def test_false_claims_are_refuted(case):
    result = answer(*case)
    assert result["verdict"] == "diverges"
    claim, *guards = (eval(each, {"math": math}, result["model"]) for each in case)
    assert all(guards) and not claim


@pytest.mark.parametrize(
    ("claim", "low", "high"),
    [
        ("2 ** math.ceil(math.log2(n)) >= n", 2**50, 2**50 + 2**20),
        ("int(math.sqrt(n)) ** 2 <= n", 2**52, 2**52 + 2**28),
        ("int(n ** 0.5) ** 2 <= n", 2**52, 2**52 + 2**28),
    ],
)
def test_nothing_is_proved_where_rounding_makes_it_false(claim, low, high):
    assert not all(eval(claim, {"math": math, "n": n}) for n in (low + 1, low + 2**27) if n <= high)
    content = dump([(claim, "True")], inputs=[{"symbol": "n", "min": low, "max": high}])
    assert check(content, "--timeout", "3")["verdict"] != "valid"


def test_nothing_is_proved_where_a_libm_as_bad_as_is_allowed_makes_it_false():
    n = 2**50 - 1
    assert int(math.sqrt(n)) ** 2 <= n < int(math.sqrt(n) + 4 * math.ulp(math.sqrt(n))) ** 2
    content = dump(
        [("int(n ** 0.5) ** 2 <= n", "True")], inputs=[{"symbol": "n", "min": 1, "max": n}]
    )
    assert check(content, "--timeout", "1")["verdict"] == "unknown"


def test_this_libm_is_as_good_as_is_assumed():
    from decimal import Decimal

    chance = random.Random(0)
    near_powers = [2**k + d for k in range(2, 53) for d in (-1, 0, 1)]
    for n in near_powers + [chance.randrange(2, 2**53) for _ in range(300)]:
        for got, true in (
            (math.log2(n), Decimal(n).ln() / Decimal(2).ln()),
            (n**0.5, Decimal(n).sqrt()),
        ):
            assert abs(Decimal(got) - true) <= 4 * Decimal(math.ulp(got))
