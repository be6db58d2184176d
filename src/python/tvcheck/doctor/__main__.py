"""Runs the trials, with caches and dumps in a folder that is removed after."""

import importlib.metadata
import logging
import os
import sys
import tempfile
import warnings
from typing import TYPE_CHECKING

from .. import TranslationValidationError, validate
from ..patching import activation
from ..runner import notices
from ..runner.ledger import counted

if TYPE_CHECKING:
    from .trials import Trial

_FAILED, _ERROR = 1, 2


def _trouble(trial: "Trial") -> str | None:
    stopped = None
    # A refuted graph raises, so no wrong index is ever used in this process.
    with validate("raise", compare="first") as run:
        try:
            trial.run()
        except TranslationValidationError:
            pass
        except Exception as error:
            stopped = notices.describe(error).splitlines()[0]
    if stopped is not None:
        return f"the trial could not be run: {stopped}"
    if not run.graphs:
        return "no graph was seen"
    last = run.graphs[-1]
    if last.verdict == trial.expected:
        return None
    details = last.report.splitlines()[last.verdict == "unknown" :][:3]
    return "\n      ".join([f"the verdict is {last.verdict}", *details])


def _starts_by_itself() -> bool:
    points = importlib.metadata.entry_points(group="torch.backends", name="tvcheck")
    return bool(points) and os.environ.get("TORCH_DEVICE_BACKEND_AUTOLOAD", "1") == "1"


def _say(title: str, trouble: str | None) -> bool:
    print(f"ok    {title}" if trouble is None else f"FAIL  {title}: {trouble}", flush=True)
    return trouble is None


def main() -> int:
    try:
        import torch
    except ImportError as error:
        print(f"tv-check: {sys.executable} cannot import PyTorch: {error}", file=sys.stderr)
        return _ERROR
    from .trials import TRIALS

    print(f"PyTorch {torch.__version__}, in {sys.executable}", flush=True)
    logging.disable()
    warnings.simplefilter("ignore")
    unstarted = "its entry point is missing or switched off, so call tvcheck.autoload()"
    works = [
        _say("TV_CHECK starts with `import torch`", None if _starts_by_itself() else unstarted)
    ]
    works += [_say(trial.title, _trouble(trial)) for trial in TRIALS]
    lost = [f"\n      {each.hook.loss.what} ({each.explanation})" for each in activation.missing()]
    works.append(
        _say("every hook fits this PyTorch", "".join(["lost are", *lost]) if lost else None)
    )
    failures = works.count(False)
    print(f"{failures} of {counted(len(works), 'check')} failed." if failures else "All is well.")
    return _FAILED if failures else 0


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith("TV_CHECK")]:
        if name != "TV_CHECK_BIN":
            del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="tv-doctor-") as folder:
        # No wrong kernel may get into a cache that a job uses.
        os.environ.update(
            TV_CHECK_DIR=f"{folder}/dumps",
            TV_CHECK_TIMEOUT="60",
            TV_CHECK_ACCEPTED="0",
            TORCHINDUCTOR_CACHE_DIR=f"{folder}/cache",
            TORCHINDUCTOR_COMPILE_THREADS="1",
            TORCHINDUCTOR_FX_GRAPH_CACHE="1",
            TORCHINDUCTOR_FORCE_DISABLE_CACHES="0",
            TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE="0",
            TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE="0",
        )
        status = main()
    sys.exit(status)
