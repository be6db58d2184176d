"""`pytest --tv-check`, run on a user's suite in a new process."""

import re
import subprocess
import textwrap
from xml.etree import ElementTree

import pytest
from tvcheck.runner import checker

PRELUDE = """
    import contextlib, pytest, torch

    def call(function, *sizes, dynamic=True):
        compiled = torch.compile(function, dynamic=dynamic, backend="eager")
        for size in sizes:
            compiled(torch.ones(size))

    def wrong(x):
        return x.new_ones(-((x.size(0) // 2) // -3))
"""
SUITE = """
    def test_right():
        call(lambda x: x[1:], 12)

    def test_wrong():
        call(wrong, 12)

    def test_swallowed():
        with contextlib.suppress(Exception):
            call(wrong, 12)

    def test_skipped_after():
        test_swallowed()
        pytest.skip()

    @pytest.mark.xfail
    def test_expected():
        call(wrong, 12)

    @pytest.fixture
    def compiled():
        call(wrong, 12)

    def test_fixture(compiled):
        pass

    @pytest.mark.max_recompiles(1)
    @pytest.mark.parametrize("count", [1, 2, 3])
    def test_limit(count):
        call(lambda x: x + 1, *range(10 * count, 11 * count), dynamic=False)

    @pytest.mark.max_recompiles("few")
    def test_bad_marker():
        pass

    def test_plain_failure():
        assert 1 + 1 == 3
"""


def run_suite(run, source, *options, **variables):
    (run.folder / "test_suite.py").write_text(textwrap.dedent(source))
    options = "-v", "--strict-markers", *options
    done = run.python("-m", "pytest", *options, **{"TV_CHECK": None, **variables})
    return done, dict(re.findall(r"^test_suite.py::(\S+) ([A-Z]+)", done.stdout, re.MULTILINE))


def test_each_test_answers_for_its_graphs(run):
    done, outcomes = run_suite(run, PRELUDE + SUITE, "--tv-check", "test_suite.py")
    assert outcomes == {
        "test_right": "PASSED",
        "test_wrong": "FAILED",
        "test_swallowed": "FAILED",
        "test_skipped_after": "FAILED",
        "test_expected": "XFAIL",
        "test_fixture": "ERROR",
        "test_limit[1]": "PASSED",
        "test_limit[2]": "PASSED",
        "test_limit[3]": "FAILED",
        "test_bad_marker": "FAILED",
        "test_plain_failure": "FAILED",
    }, done.stdout
    assert "==> L['x'].size()[0]: 7" in done.stdout
    assert "2 recompiles, where max_recompiles allows 1" in done.stdout
    assert "max_recompiles takes one count" in done.stdout
    assert "assert (1 + 1) == 3" in done.stdout
    summary = done.stdout.partition("= tv-check =")[2]
    steps = sum(len(dump["steps"]) for dump in run.dumps())
    assert f"12 graphs: 7 valid, 5 diverges ({steps} steps)" in summary
    assert re.search(r"::test_wrong\n.*: diverges: wrong .*\n.*wrong\.json\n", summary)


SWALLOWED_AT_IMPORT = """
    with contextlib.suppress(Exception):
        call(wrong, 12)

    def test_nothing():
        pass
"""


def test_bad_graph_outside_any_test_fails_the_run(run):
    done, outcomes = run_suite(run, PRELUDE + SWALLOWED_AT_IMPORT, "--tv-check")
    assert (done.returncode, outcomes) == (1, {"test_nothing": "PASSED"})
    assert "outside any test\n" in done.stdout


@pytest.mark.full
def test_mode_comes_from_tv_check(run):
    done, outcomes = run_suite(run, PRELUDE + SUITE, "--tv-check", "-k", "wrong", TV_CHECK="warn")
    assert (done.returncode, outcomes) == (0, {"test_wrong": "PASSED"})
    assert "1 graph: 1 diverges" in done.stdout


LOADED = """
    import sys, pytest

    @pytest.mark.max_recompiles(0)
    def test_loaded():
        print("\\nloaded:", *sorted(m for m in sys.modules if m.startswith(("tvc", "torch"))))
"""


def test_without_the_flag_nothing_is_loaded(run):
    done, _ = run_suite(run, LOADED, "-s")
    assert done.returncode == 0
    assert "loaded: tvcheck tvcheck.pytest_plugin\n" in done.stdout
    assert "= tv-check =" not in done.stdout


def test_the_suite_is_the_first_to_import_torch(run):
    done, _ = run_suite(run, LOADED, "-s", "--tv-check")
    assert done.returncode == 0
    assert "torch" not in re.search("loaded: .*", done.stdout)[0]
    assert "no graph was compiled" in done.stdout


def test_run_fails_if_validation_cannot_be_switched_on(run):
    suite = """
    def test_right():
        manager = torch._dynamo.guards.CheckFunctionManager
        build = manager.__init__

        def with_other_parameters(self, code, graph, *rest, **options):
            build(self, code, graph, *rest, **options)

        manager.__init__ = with_other_parameters
        call(lambda x: x[1:], 12)
    """
    done, outcomes = run_suite(run, PRELUDE + suite, "--tv-check")
    assert (done.returncode, outcomes) == (1, {"test_right": "PASSED"})
    assert "1 graph: 1 unchecked" in done.stdout
    assert "validation could not be switched on" in done.stdout


def test_run_does_not_start_without_the_checker(run):
    done, _ = run_suite(run, LOADED, "--tv-check", TV_CHECK_BIN=str(run.folder / "absent"))
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "cannot run the checker" in done.stderr


@pytest.mark.full
def test_fail_on_fails_the_test(run):
    suite = """
    def test_right():
        call(lambda x: x[1:], 12)

    def test_unchecked():
        with contextlib.suppress(AssertionError):
            torch.export.export(torch.nn.ReLU(), (torch.ones(2),)).run_decompositions()
    """
    _, outcomes = run_suite(run, PRELUDE + suite, "--tv-check", TV_CHECK_FAIL_ON="unchecked")
    assert outcomes == {"test_right": "PASSED", "test_unchecked": "FAILED"}


def test_ini_options_and_what_overrides_them(run):
    suite = PRELUDE + "\n    def test_wrong():\n        call(wrong, 12)\n"
    (run.folder / "pytest.ini").write_text("[pytest]\ntv_check_mode = warn\ntv_check_compare = 0\n")
    done, outcomes = run_suite(run, suite)
    assert outcomes == {"test_wrong": "PASSED"} and "1 diverges" in done.stdout
    assert "counterexample" not in run.dumps()[0]["comparison"]
    assert run_suite(run, suite, TV_CHECK="1")[1] == {"test_wrong": "FAILED"}
    done, _ = run_suite(run, suite, "-o", "tv_check_fail_on=sometimes")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR and "tv_check_fail_on" in done.stderr


def test_accepted_findings_and_junit_under_xdist(run):
    suite = """
    def test_known():
        call(wrong, 12)

    def test_new():
        call(lambda x: x.new_ones(-((x.size(0) // 2) // -5)), 20)

    def test_unchecked():
        with unittest.mock.patch.dict(os.environ, TV_CHECK_BIN="/bin/false"):
            call(lambda x: x[1:], 12)
    """
    suite = f"\n    import os, unittest.mock{PRELUDE}{suite}"
    run_suite(run, suite, "--tv-check", "-k", "known")
    subprocess.run([checker.find_program(), "accept", "dumps"], cwd=run.folder, check=True)
    done, _ = run_suite(run, suite, "--tv-check", "-n", "2", "--junitxml", "out.xml")
    assert re.search(r"1 failed, 2 passed", done.stdout), done.stdout
    assert all(f"1 {word}" in done.stdout for word in ("accepted", "diverges", "unchecked"))
    cases = ElementTree.parse(run.folder / "out.xml").iter("testcase")
    assert {x.get("name"): [each.get("name") for each in x.iter("property")] for x in cases} == {
        "test_known": ["tv-check accepted"],
        "test_new": ["tv-check diverges"],
        "test_unchecked": ["tv-check unchecked"],
    }
    done, _ = run_suite(run, suite, "--tv-check", "-k", "unchecked")
    assert re.search(r"the accepted finding \w{16} did not occur", done.stdout)
