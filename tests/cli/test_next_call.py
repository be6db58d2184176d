"""`tv-check next-call`, driven as `warm_up` drives it, with written dumps for a compiler."""

import json
import random

import pytest
from running import run
from runs import X0, graph, size


class Simulation:
    """A function whose graphs each guard the truth of all of `branches`."""

    def __init__(self, folder, branches, length, **ranges):
        self.folder, self.branches, self.length = folder, branches, length
        self.graphs = []
        self.trials = {"format": "tv-warm-up", "version": 1, "recompile_limit": 64}
        self.trials |= {"sources": [X0], "dumps": [], "rows": [], "trials": []}
        self.trials["sizes"] = [
            {"name": name, "low": low, "high": high, "step": 1}
            for name, (low, high) in ranges.items()
        ]

    def guards(self, n):
        return [each if eval(each, {"n": n}) else f"not ({each})" for each in self.branches]

    def enter(self, sizes):
        n = self.length(**sizes)
        if self.guards(n) not in self.graphs:
            path = self.folder / f"{len(self.graphs)}.json"
            path.write_text(json.dumps(graph(self.guards(n), [size(X0, n, "n")])))
            self.graphs.append(self.guards(n))
            self.trials["dumps"].append(str(path))
        self.trials["rows"].append([[0, n]])
        return [[self.graphs.index(self.guards(n)), len(self.trials["rows"]) - 1, None]]

    def ask(self):
        return run("next-call", "--timeout", "60", "-", input=json.dumps(self.trials))

    def warm_up(self):
        while (answer := json.loads(self.ask().stdout))["verdict"] == "goes_on":
            calls = [self.enter(answer["call"]) for _ in range(answer["times"])]
            self.trials["trials"].append({"sizes": list(answer["call"].values()), "calls": calls})
        return answer


LENGTHS = [
    lambda a, b: b,
    lambda a, b: a * b,
    lambda a, b: 2 * a + 3 * b + 1,
    lambda a, b: (b + 7) // 8 * 8,
    lambda a, b: a * (b + 1),
    lambda a, b: a * (b // 2),
]


@pytest.mark.parametrize("seed", range(2 * len(LENGTHS)))
def test_covered_means_that_every_call_has_a_graph(tmp_path, seed):
    rng = random.Random(seed)
    forms = ["n < {}", "n % {} == 1", "n == {}", "n // 4 > {}"]
    branches = [rng.choice(forms).format(rng.randint(2, 90)) for _ in range(3)]
    job = Simulation(tmp_path, branches, LENGTHS[seed % len(LENGTHS)], a=(1, 6), b=(2, 120))
    assert job.warm_up()["verdict"] == "covered"
    needed = {tuple(job.guards(job.length(a, b))) for a in range(1, 7) for b in range(2, 121)}
    assert set(map(tuple, job.graphs)) == needed


def test_a_length_that_follows_no_size_is_not_proved(tmp_path):
    rng = random.Random(0)
    answer = Simulation(tmp_path, ["n > 1"], lambda a: rng.randint(2, 999), a=(2, 999)).warm_up()
    assert answer["verdict"] == "unproved" and "Not proved" in answer["report"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version: tv-check"),
        ({"sizes": []}, "sizes: expected at least one"),
        ({"sizes": [{"name": "a", "low": 3, "high": 2, "step": 1}]}, "sizes[0]: the range is"),
        ({"sizes": [{"name": "or", "low": 1, "high": 2, "step": 1}]}, 'cannot be named "or"'),
        ({"dumps": ["gone.json"]}, "gone.json"),
        ({"rows": [[[1, 4]]]}, "rows[0]: expected the index of a source"),
        ({"trials": [{"sizes": [2], "calls": [[[0, 0, None]]]}]}, "trials[0]: expected the index"),
        ({"trials": [{"sizes": ["2"]}]}, "trials[0]: expected a whole number"),
    ],
)
def test_bad_trials_are_refused(tmp_path, change, message):
    job = Simulation(tmp_path, [], None, a=(2, 9))
    job.trials |= change
    done = job.ask()
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
