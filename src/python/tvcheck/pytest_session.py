"""Holds each test to the graphs that it compiled, and sums them up at the end."""

import contextlib
import json
import os
import shlex
import sys
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import pytest

from . import TranslationValidationError, watching
from .patching import activation
from .runner import checker, ledger, notices, settings
from .runner.ledger import counted
from .watching import Graph

_MARKER = "max_recompiles"
_NO_TEST = "outside any test"


class _Row(NamedTuple):
    """A graph in the summary. Plain values, which pytest-xdist can send from its workers."""

    test: str
    verdict: str
    title: str
    detail: str
    steps: int
    skipped: int
    is_rejected: bool
    not_compared: list[str]
    accepted: list[str]


class Session:
    def __init__(self, config: pytest.Config) -> None:
        stack = contextlib.ExitStack()
        config.add_cleanup(stack.close)
        try:
            stack.enter_context(_ini_settings(config))
        except ValueError as error:
            raise pytest.UsageError(f"the ini option tv_check_{error}") from None
        try:
            if settings.read().checks:
                checker.output_of(["--version"])
        except (checker.CheckerError, OSError) as error:
            raise pytest.UsageError(f"--tv-check cannot run the checker: {error}") from None
        self._run = stack.enter_context(watching.watch())
        self._unreported: list[_Row] = []
        self._rows: list[_Row] = []
        self._off: dict[str, None] = {}  # why validation could not be switched on

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        self._take_graphs(_NO_TEST)
        # Else the count would depend on what earlier tests compiled, such as other parameters.
        if item.get_closest_marker(_MARKER) and "torch._dynamo" in sys.modules:
            sys.modules["torch._dynamo"].reset()
        yield from self._judge(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        limit = _recompile_limit(item)
        graphs = yield from self._judge(item)
        recompiles = [graph for graph in graphs if graph.is_recompile]
        if limit is not None and len(recompiles) > limit:
            pytest.fail(_too_many(recompiles, limit), pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        yield from self._judge(item)

    def _judge(self, item: pytest.Item) -> Generator[None, None, list[Graph]]:
        """Run a phase of a test. A bad graph fails it, even if the test swallowed the error."""
        options = settings.read()
        stopped = None
        try:
            yield
        except (TranslationValidationError, pytest.skip.Exception) as error:
            stopped = error
        finally:
            graphs = self._take_graphs(item.nodeid)
            item.user_properties.extend(  # for --junitxml
                (f"tv-check {graph.verdict}", notices.printable(f"{graph}\n{graph.report}"))
                for graph in graphs
                if graph.verdict not in ("valid", "recorded")
            )
        if rejected := list(filter(None, (_rejection(graph, options) for graph in graphs))):
            pytest.fail("\n\n".join(map(notices.printable, rejected)), pytrace=False)
        if stopped is not None:
            raise stopped
        return graphs

    def _take_graphs(self, test: str) -> list[Graph]:
        graphs = self._run.graphs[:]
        del self._run.graphs[: len(graphs)]
        for graph in graphs:
            detail = graph.report if graph.verdict == "unchecked" else str(graph.dump or "")
            is_rejected = _rejection(graph, settings.read()) is not None
            left_out = [] if is_rejected else list(graph.not_compared)
            self._unreported.append(
                _Row(
                    test,
                    graph.verdict,
                    str(graph),
                    detail,
                    graph.steps,
                    graph.skipped,
                    is_rejected,
                    left_out,
                    list(graph.accepted),
                )
            )
        return graphs

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        report = yield
        report.tv_check_graphs = [list(row) for row in self._unreported]
        report.tv_check_off = _why_off()
        self._unreported.clear()
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._rows += (_Row(*row) for row in getattr(report, "tv_check_graphs", ()))
        self._off.update(dict.fromkeys(getattr(report, "tv_check_off", ())))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._take_graphs(_NO_TEST)
        self._rows += self._unreported
        self._off.update(dict.fromkeys(_why_off()))
        has_unowned = any(row.is_rejected for row in self._rows if row.test == _NO_TEST)
        if session.exitstatus == pytest.ExitCode.OK and (has_unowned or self._off):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("tv-check")
        for row in self._rows:
            if row.verdict not in ("valid", "recorded"):
                lines = f"{row.test}\n    {row.title}\n    {row.detail}".rstrip()
                terminalreporter.line(notices.printable(lines))
        for line in _absent_findings({each for row in self._rows for each in row.accepted}):
            terminalreporter.line(notices.printable(line))
        for line in ledger.not_compared(row.not_compared for row in self._rows):
            terminalreporter.line(line)
        terminalreporter.line(_totals(self._rows))
        for reason in self._off:
            terminalreporter.line(f"validation could not be switched on: {reason}", red=True)


def _ini_settings(config: pytest.Config) -> contextlib.AbstractContextManager[None]:
    def option(name: str, variable: str) -> Any:
        return None if os.environ.get(variable) else config.getini(f"tv_check_{name}") or None

    mode = option("mode", "TV_CHECK")
    return settings.overridden(
        "raise" if mode in ("0", "1") else mode,
        fail_on=option("fail_on", "TV_CHECK_FAIL_ON"),
        compare=option("compare", "TV_CHECK_COMPARE"),
    )


def _absent_findings(met: set[str]) -> list[str]:
    if (path := settings.accepted_file()) is None or not settings.read().checks:
        return []
    try:
        return [
            f"the accepted finding {each['id']} did not occur: {each.get('what', '')}"
            for each in json.loads(path.read_bytes())["findings"]
            if each["id"] not in met
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        return [f"{path} cannot be read: {notices.describe(error)}"]


def _why_off() -> list[str]:
    """The lost hooks without which no graph of torch.compile gets a verdict."""
    return [
        each.explanation for each in activation.missing() if "dynamo" in each.hook.loss.unchecked
    ]


def _recompile_limit(item: pytest.Item) -> int | None:
    marker = item.get_closest_marker(_MARKER)
    if marker is None:
        return None
    match (*marker.args, *marker.kwargs.values()):
        case (int(limit),) if limit >= 0:
            return limit
    pytest.fail(f"{_MARKER} takes one count of 0 or more, as in {_MARKER}(2)", pytrace=False)


def _rejection(graph: Graph, options: settings.Settings) -> str | None:
    objection = options.objection(graph.verdict, graph.skipped, graph.incomplete, graph.differs)
    if objection is None:
        return None
    report = f"{graph}: {graph.report}" if graph.verdict == "unchecked" else graph.report
    return report + ledger.about_dump(graph.dump, graph.finding) + objection


def _too_many(recompiles: Sequence[Graph], limit: int) -> str:
    lines = [f"{counted(len(recompiles), 'recompile')}, where {_MARKER} allows {limit}:"]
    lines += (f"    {each.file}:{each.line}: {each.name} [{each.id}]" for each in recompiles)
    if (dump := recompiles[-1].dump) is not None:
        lines.append(f"For their causes: tv-check explain {shlex.quote(str(dump.parent))}")
    return "\n".join(lines)


def _totals(rows: Sequence[_Row]) -> str:
    if not rows:
        return "no graph was compiled"
    steps = counted(sum(row.steps for row in rows), "step")
    if skipped := sum(row.skipped for row in rows):
        steps += f", and {counted(skipped, 'claim')} not recorded"
    return f"{ledger.totals([row.verdict for row in rows])} ({steps})"
