"""Sets the program's run-time checks against the asserts that were really emitted.

The compiler merges, reorders and drops checks, so they do not pair up with asserts. What must
hold is that the graph stops on just the inputs on which the program does.
"""

from collections.abc import Sequence

from ..claims.terms import UnsupportedTermError
from ..claims.trace import RUNTIME_CHECK, UNPAIRED, Condition, Section, Trace
from .rendering import Rendering, Step


def emitted(
    trace: Trace, sections: Sequence[Section], rendering: Rendering, *, with_graph: bool = True
) -> list[Condition]:
    """Inductor's asserts, and those of the FX graph that they do not stand in for."""
    generated = [section.asserts for section in sections if section.asserts is not None]
    in_graph = list(trace.graph_asserts.conditions if with_graph else ())
    # A retrace gives the values in a subgraph new symbols, and nothing ties those to the old.
    # It checks anew what the graph asserts, so each trace is held to the asserts made from it.
    local = rendering.renamed(trace.graph_asserts.bound_in_subgraphs)

    def stays(condition: Condition) -> bool:
        try:
            symbols = rendering.printer.text(condition.term).symbols
        except UnsupportedTermError:
            return False
        if trace.is_lowered_whole:
            return not symbols.isdisjoint(local - rendering.lowered)
        return symbols.isdisjoint(rendering.lowered)

    kept = list(filter(stays, in_graph)) if generated else in_graph
    return rendering.conditions([*kept, *(each for asserts in generated for each in asserts)])


def pair_with_asserts(steps: list[Step], asserts: list[Condition]) -> list[Step]:
    texts = {each.term for each in asserts}
    all_pass = " and ".join(f"({each.term})" for each in asserts)

    def completed(check: Step) -> Step:
        if check.compiled != UNPAIRED.text:
            return check
        if check.expr in texts:
            return check._replace(compiled=check.expr)
        # Too weak: the check fails, yet every assert passes.
        return check._replace(compiled=f"({check.expr}) or {all_pass}" if asserts else "True")

    checks = [step for step in steps if step.kind == RUNTIME_CHECK]
    checked = {
        check.expr if check.compiled == UNPAIRED.text else check.compiled for check in checks
    }
    # Where a check is not claimed, it has not passed either.
    given = tuple(dict.fromkeys(each for check in checks for each in check.given or ()))
    # Too strict: after the last step every check has passed, yet an assert fails.
    unasked = [
        Step("True", each.term, given, RUNTIME_CHECK, each.stage, each.origin)
        for each in asserts
        if each.term not in checked
    ]
    return [completed(step) if step.kind == RUNTIME_CHECK else step for step in steps] + unasked
