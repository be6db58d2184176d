"""On random programs, no wrong result passes and every alarm is confirmed by an input."""

import generator
import pytest
from compile_run import quick_and_full


@pytest.mark.parametrize("seed", quick_and_full(range(60), range(8)))
def test_verdict_agrees_with_eager(run, monkeypatch, seed):
    monkeypatch.setenv("TV_CHECK", "record")
    finding = generator.examine(seed, run.folder / "dumps")
    assert not finding.is_our_fault, f"{finding.source}\n{finding.report}"
    assert finding.verdict != "unknown", finding.report
