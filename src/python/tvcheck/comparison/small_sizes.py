"""Lets an export pass whose only fault is a branch at size 0 or 1 that changes nothing."""

import json

from ..runner import checker
from ..runner.settings import Settings
from . import corners
from .record import Json, Record
from .runs import Runner
from .trial import REJECTED

_SKIPPED = (
    "a branch at sizes 0 and 1, which goes the other way there and was only compared with eager"
)


def excuse(runner: Runner, dump: Json, answer: Json, options: Settings, record: Record) -> bool:
    """If so, the dump's branches are from now on claimed only for the sizes that were traced."""
    step, least = dump["steps"][answer["step"]], dump.get("dropped_guards", [])
    if step["kind"] != "branch" or not least:
        return False
    given = [each["expr"] for each in least]
    steps = [
        each | {"given": [*each.get("given", ()), *given]} if each["kind"] == "branch" else each
        for each in dump["steps"]
    ]
    skipped = [*dump.get("skipped", ()), {"reason": _SKIPPED, "count": 1}]
    narrowed = dump | {"steps": steps, "skipped": skipped}
    if checker.check(json.dumps(narrowed).encode(), options).is_refuted:
        return False
    sizes = [
        each["source"]
        for each in dump["inputs"]
        if any(x.endswith(f" {each.get('source')}") for x in given)
    ]
    small = [
        x
        for x in corners.smaller(dump | {"dropped_guards": []}, {})
        if any(x.get(n, 2) < 2 for n in sizes)
    ]
    witness = {name: x for name, x in answer["model"].items() if type(x) is int}
    runs = runner.forked([witness, *small])
    tried = [run for run in runs if run.tried]
    if not tried or any(run.fault or run.why_not not in ("", REJECTED) for run in runs):
        return False
    for run in tried:
        record.count(run)
    dump |= narrowed
    frame = step["stack"][-1]
    record.warning = (
        f"{frame['file']}:{frame['line']}: the exported program takes sizes 0 and 1, for which the "
        f"branch on {step['expr']} would go the other way. Its results agreed with eager's on "
        f"{len(tried)} such inputs, which is a sample and no proof"
    )
    return True
