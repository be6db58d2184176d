"""Adds up a folder of results, and fails if any check or test did."""

import sys
from pathlib import Path
from xml.etree import ElementTree


def count(status):
    """Passes, failures and skips. A check without a report counts as one test."""
    report, succeeded = status.with_suffix(".xml"), status.read_text().strip() == "0"
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    failed = sum(any(part.tag in ("failure", "error") for part in case) for case in cases)
    skipped = sum(case.find("skipped") is not None for case in cases)
    passed = len(cases) - failed - skipped if cases else int(succeeded)
    return passed, failed if succeeded else max(failed, 1), skipped


counts = {status.stem: count(status) for status in sorted(Path(sys.argv[1]).glob("*.status"))}
print()
for name, (passed, failed, skipped) in counts.items():
    notes = [f"{n} {what}" for n, what in ((failed, "FAILED"), (skipped, "skipped")) if n]
    print(f"  {name:18} {passed:5} ok  {'  '.join(notes)}".rstrip())
passed, failed, _ = map(sum, zip(*counts.values(), strict=True))
print(f"{passed} passed, {failed} failed")
sys.exit(1 if failed else 0)
