"""Sets the program's run-time checks against the asserts that were really emitted.

The compiler merges, reorders and drops checks, so they do not pair up with asserts. What must
hold is that the graph stops on just the inputs on which the program does.
"""

from ..trace import RUNTIME_CHECK, Condition
from .rendering import Step


def pair_with_asserts(steps: list[Step], asserts: list[Condition]) -> list[Step]:
    emitted = {each.term for each in asserts}
    all_pass = " and ".join(f"({each.term})" for each in asserts)

    def completed(check: Step) -> Step:
        if check.expr in emitted:
            return check._replace(compiled=check.expr)
        # Too weak: the check fails, yet every assert passes.
        return check._replace(compiled=f"({check.expr}) or {all_pass}" if asserts else "True")

    checks = [step for step in steps if step.kind == RUNTIME_CHECK]
    checked = {check.expr for check in checks}
    # Where a check is not claimed, it has not passed either.
    given = tuple(dict.fromkeys(each for check in checks for each in check.given or ()))
    # Too strict: after the last step every check has passed, yet an assert fails.
    unasked = [
        Step("True", each.term, given, RUNTIME_CHECK, each.stage, each.origin)
        for each in asserts
        if each.term not in checked
    ]
    return [completed(step) if step.kind == RUNTIME_CHECK else step for step in steps] + unasked
