"""What a test sees of a run: its dumps, the verdicts of `tv-check` on them, and its warnings."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from tvcheck import TranslationValidationError
from tvcheck.runner import checker


def quick_and_full(names, quick):
    """Parameters of which only those in `quick` run without `--full`."""
    assert set(quick) <= set(names)
    return [pytest.param(name, marks=() if name in quick else pytest.mark.full) for name in names]


def path_with_triton():
    """A PYTHONPATH on which a script finds Triton, and `triton_on_cpu`."""
    folders = os.environ["TV_TRITON_PATH"], str(Path(__file__).parent), os.getenv("PYTHONPATH", "")
    return os.pathsep.join(filter(None, folders))


def printed_objects(script, folder, target, *arguments):
    """Runs a script of this folder, which prints a JSON object on each line."""
    # PyTorch 2.8 takes this Triton only after `triton_on_cpu`.
    path = {"PYTHONPATH": path_with_triton()} if target.startswith("triton") else {}
    done = CompileRun(folder, []).python(
        Path(__file__).with_name(script),
        target,
        *arguments,
        **path,
        TV_CHECK_DIR=str(folder / "dumps"),
        TV_CHECK_TIMEOUT="120",
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


class CompileRun:
    def __init__(self, folder, log):
        self.folder = folder
        self._log = log

    def paths(self):
        return sorted(
            (self.folder / "dumps").glob("*/*.json"), key=lambda path: path.stat().st_mtime_ns
        )

    def dumps(self):
        return [json.loads(path.read_text()) for path in self.paths()]

    def steps(self, **fields):
        steps = (step for dump in self.dumps() for step in dump["steps"])
        return [step for step in steps if fields.items() <= step.items()]

    def results(self):
        command = [checker.find_program(), "--json", "--timeout", "120", *self.paths()]
        output = subprocess.run(command, capture_output=True, text=True).stdout
        return [json.loads(line) for line in output.splitlines()]

    def verdicts(self):
        return [result["verdict"] for result in self.results()]

    def warnings(self):
        return [record.getMessage() for record in self._log]

    def assert_proved(self):
        """There are dumps, every step of them is proved, and no graph went unchecked."""
        results = self.results()
        assert results
        assert [result["report"] for result in results if result["verdict"] != "valid"] == []
        assert [text for text in self.warnings() if "unchecked" in text] == []

    def refute(self, function, *args):
        """Call `function`, which must be stopped. Returns the failing step and the result."""
        with pytest.raises(TranslationValidationError) as stopped:
            function(*args)
        result = self.results()[-1]
        assert result["verdict"] == "diverges"
        assert result["report"].splitlines()[0] in str(stopped.value)
        return self.dumps()[-1]["steps"][result["step"]], result

    def refute_code(self, function, *args):
        """Call `function`, which a fault in its generated code must stop. Returns the result."""
        with pytest.raises(TranslationValidationError) as stopped:
            function(*args)
        result = self.results()[-1]
        assert (result["verdict"], result["step"]) == ("diverges", None)
        assert result["code"] and result["report"].splitlines()[0] in str(stopped.value)
        return result

    def differ(self, function, *args):
        """Call `function`, which a comparison must stop. Returns what it saw, and the report."""
        with pytest.raises(TranslationValidationError) as stopped:
            function(*args)
        result = self.results()[-1]
        assert (result["verdict"], result["step"]) == ("diverges", None)
        assert result["report"] in str(stopped.value)
        return self.dumps()[-1]["comparison"]["difference"], str(stopped.value)

    def left_out(self):
        sections = (dump["comparison"] for dump in self.dumps())
        return [each["reason"] for section in sections for each in section.get("left_out", ())]

    def assert_agreed(self, left_out=()):
        """Every graph was run beside eager, and only `left_out` was not."""
        assert [x["report"] for x in self.results() if x["verdict"] == "diverges"] == []
        assert set(self.left_out()) <= set(left_out)
        assert self.dumps() and all(dump["comparison"]["calls"] for dump in self.dumps())

    def script(self, code, **variables):
        """Run `code` in a new Python. A variable given as None is unset."""
        path = self.folder / "script.py"
        path.write_text(textwrap.dedent(code))
        return self.python(path, **variables)

    def python(self, *arguments, **variables):
        environment = {
            name: value for name, value in {**os.environ, **variables}.items() if value is not None
        }
        return subprocess.run(
            [sys.executable, *arguments],
            env=environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
