"""TV_CHECK_KEEP=failed: the dumps of valid graphs go when the process ends.

Until then they are needed, to explain recompiles and for what is learnt of a graph later.
"""

import contextlib
import os
from pathlib import Path

from . import exiting, ledger, notices, settings
from .events import Checked

# Tells `tv-check` that the run is not whole, and that a folder with no dump is no mistake.
_LIST = "valid-graphs.txt"
_needless: dict[Path, str] = {}
os.register_at_fork(after_in_child=_needless.clear)


def note(checked: Checked) -> None:
    if checked.path is None:
        return
    options = settings.read()
    if (
        options.keeps_valid
        or checked.verdict != "valid"
        or checked.objection(options) is not None
        or (checked.result and checked.result.warnings)
    ):
        _needless.pop(checked.path, None)
    else:
        _needless[checked.path] = f"{checked.path.name} {ledger.label(checked.dump['graph'])}"
        exiting.at_exit(_remove)


def _remove() -> None:
    for path, line in list(_needless.items()):
        with contextlib.suppress(OSError):  # Then the dump stays.
            with path.with_name(_LIST).open("a", encoding="utf-8") as listed:
                listed.write(f"{notices.printable(line)}\n")
            path.unlink()
