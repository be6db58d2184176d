"""Decides what is run for a graph that has been checked, and adds what is seen to its dump."""

import dataclasses
import json
import re
import time
from typing import Any

from ..claims.trace import Trace
from ..runner import checker
from ..runner.settings import Settings, accepted_file
from . import (
    blame,
    corners,
    deferred,
    isolation,
    memory,
    modes,
    screening,
    small_sizes,
    whole,
)
from .beyond import Beyond
from .made_up import Model
from .outcome import Gradients
from .record import SWITCHED_OFF, Json, Record
from .runs import Run, Runner, left_out
from .subject import NOT_YET, LeftOutError, Subject

# All calls get this share of the time that the compile took, and at least that many seconds.
_CORNERS_SHARE, _CORNERS_SECONDS = 0.15, 2.0
# A corner that has begun runs to its end, so it may compute only this much against the traced
# call, or that many bytes. Few elements of an input can be much work, as tokens are.
_CORNER_GROWTH, _CORNER_BYTES = 1.25, 32 << 20
_SEARCH_IN_TIMEOUTS = 12
_MOST_ACCEPTED = 8
_CHEAP_BYTES = 256 << 20
_DECIDED_BY_DATA = re.compile(r"(u|zuf|takes_branch_)\d+")
_NO_FORK = "for want of a forked process, which cannot use an accelerator"


def compare(trace: Trace, dump: Json, result: checker.Result, options: Settings) -> Record:
    """Never raises. It may change the dump's steps, where a run excuses them."""
    record = Record(dump["graph"])
    subject, trace.subject = trace.subject, None
    try:
        if options.compares == "0":
            raise LeftOutError(SWITCHED_OFF)
        has_operators = trace.is_export or trace.coverage.took_place(["backend", "aot", "inductor"])
        if subject is NOT_YET or (subject is None and not has_operators):
            return record
        if not isinstance(subject, Subject):
            raise LeftOutError(subject or "this way into the compiler")
        plan = _Plan(trace, subject, dump, options, record)
        if result.verdict == "diverges":
            plan.confirm(result.answer)
        elif result.verdict != "dead":
            plan.sample()
    except LeftOutError as reason:
        record.left_out[str(reason)] += 1
    except Exception as error:
        record.left_out[isolation.failure(error)] += 1
    return record


class _Plan:
    def __init__(
        self, trace: Trace, subject: Subject, dump: Json, options: Settings, record: Record
    ) -> None:
        self._trace, self._subject, self._dump = trace, subject, dump
        self._options, self._record = options, record
        screening.check_inputs(subject.inputs)
        custom = subject.graph.custom_operators if subject.graph else []
        if custom and options.compares != "all":
            raise LeftOutError(
                f"the custom operator {custom[0]}, which only TV_CHECK_COMPARE=all runs"
            )
        self._runner = Runner(
            subject,
            options.compare_bytes or memory.allowed(subject.accelerators),
            Gradients(may_compile=int(subject.is_late)),
            time.monotonic() - subject.start,
        )

    def sample(self) -> None:
        runs = self._runs()
        for run in runs:
            self._record.count(run)
        faults = [run for run in runs if run.fault]
        for worst in (faults or [run for run in runs if run.difference])[:1]:
            self._keep("difference", worst)  # The search may fail.
        if faults:
            self._look_past(self._narrow(faults[0]))
        if (first := runs[0].tried) is not None and (later := first.uncompiled_backwards):
            with modes.apart_from_job(self._subject.accelerators):
                self._trace.deferred = deferred.defer(self._subject, later, self._trace.shape_env())

    def _runs(self) -> list[Run]:
        runner, wants_all = self._runner, self._options.compares == "all"
        if not runner.can_fork:
            if self._subject.needs_fork and (self._subject.is_whole or not wants_all):
                raise LeftOutError(f"{self._subject.needs_fork}, {_NO_FORK}")
            return [runner.here(), *[left_out({}, f"other inputs, {_NO_FORK}")] * wants_all]
        if not wants_all:
            return runner.forked([None]) if self._subject.needs_fork else [runner.here()]
        traced = memory.needed(self._subject, self._subject.inputs).computed
        runner = dataclasses.replace(
            runner, most_computed=max(_CORNER_BYTES, _CORNER_GROWTH * traced)
        )
        seconds = max(_CORNERS_SECONDS, _CORNERS_SHARE * runner.compile_seconds)
        return runner.forked(self._models(), seconds)

    def _models(self) -> list[Model | None]:
        if self._options.compares != "all":
            return [None]
        # The empty model is the traced call with other data. It costs the most, so it comes last.
        return [None, *corners.varied(self._subject, self._dump), {}]

    def _look_past(self, first: Run) -> None:
        if (graph := self._subject.graph) is None or accepted_file() is None:
            return
        beyond = Beyond(self._runner, graph, _SEARCH_IN_TIMEOUTS * self._options.timeout)
        fault = first.fault
        for _ in range(_MOST_ACCEPTED):
            if fault is None or not self._is_all_accepted():
                break
            run = beyond.next_fault(fault, self._models())
            if run is not None:
                self._keep("further", run, is_of_rest=beyond.is_alone)
            fault = run and run.fault
            self._record.has_rest = fault is None
        else:
            beyond.left_out.add(f"what comes after {_MOST_ACCEPTED} accepted differences")
        self._record.left_out.update(sorted(beyond.left_out))

    def _is_all_accepted(self) -> bool:
        dump = dict(self._dump)
        self._record.add_to(dump)
        return not checker.check(json.dumps(dump).encode(), self._options).is_refuted

    def _narrow(self, run: Run) -> Run:
        runner, subject, graph = self._runner, self._subject, self._subject.graph
        if not runner.can_fork or not self._options.bisects or graph is None:
            return run
        run = blame.shrink(runner, self._dump, run)
        self._keep("difference", run)
        if (fault := run.fault) is None or fault.stage == "shape rule":
            return run
        if subject.is_whole:
            whole.blame_export(runner, graph, run)
        elif subject.backend is not None:
            seconds = _SEARCH_IN_TIMEOUTS * self._options.timeout
            blame.Search(runner, graph, run, seconds).narrow(fault, subject.backend)
        self._keep("difference", run)
        return run

    def _keep(self, name: str, run: Run, is_of_rest: bool = False) -> None:
        self._record.keep(name, self._subject, run, is_of_rest=is_of_rest, ids=self._trace.node_ids)

    def confirm(self, answer: dict[str, Any]) -> None:
        """A refuted graph may write anywhere, so only a forked process runs it."""
        if not self._runner.can_fork:
            raise LeftOutError(f"the counterexample, {_NO_FORK}")
        hints = {each.get("source"): each.get("hint") for each in self._dump["inputs"]}
        model = answer["model"]
        if any(
            _DECIDED_BY_DATA.fullmatch(name)
            or (type(value) is not int and value != hints.get(name))
            for name, value in model.items()
        ):
            raise LeftOutError(
                "the counterexample, which rests on floats or on a tensor's contents"
            )
        numbers = {name: value for name, value in model.items() if type(value) is int}
        runner = dataclasses.replace(
            self._runner,
            subject=dataclasses.replace(self._subject, checks_rules=False),
            most_bytes=min(self._runner.most_bytes, _CHEAP_BYTES),
        )
        if (
            self._subject.is_whole
            and answer["step"] is not None
            and small_sizes.excuse(runner, self._dump, answer, self._options, self._record)
        ):
            self.sample()
            return
        run = runner.forked([numbers])[0]
        if run.tried is None:
            raise LeftOutError(f"the counterexample ({run.why_not})")
        self._keep("counterexample", run)
