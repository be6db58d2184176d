"""`tv-check doctor`"""

import os
import subprocess
import sys

import pytest
from tvcheck.runner import checker


def doctor(run, python=sys.executable, **variables):
    return subprocess.run(
        [checker.find_program(), "doctor", "--python", python],
        env=os.environ | variables,
        cwd=run.folder,
        capture_output=True,
        text=True,
    )


def test_all_works_here_and_nothing_is_left(run):
    done = doctor(run)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert done.stdout.count("\nok ") == 13
    assert list(run.folder.iterdir()) == []


@pytest.mark.full
def test_says_what_a_changed_pytorch_has_lost(run):
    (run.folder / "sitecustomize.py").write_text(
        "from torch._inductor.sizevars import SizeVarAllocator as owner\n"
        "simplify = owner._simplify_with_ranges\n"
        "owner._simplify_with_ranges = lambda self, index, ranges: simplify(self, index, ranges)\n"
    )
    path = os.pathsep.join(filter(None, [str(run.folder), os.getenv("PYTHONPATH")]))
    done = doctor(run, PYTHONPATH=path, TV_CHECK="0", TORCHINDUCTOR_CACHE_DIR=str(run.folder / "c"))
    assert done.returncode == 1
    assert "ok    a missing guard is caught" in done.stdout
    assert "FAIL  the same through Inductor: the verdict is unknown" in done.stdout
    assert "_simplify_with_ranges: it has no parameter `expr`" in done.stdout
