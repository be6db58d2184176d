"""What the adapter writes fits the published schema."""

import json
from pathlib import Path

import jsonschema
import pytest
import torch

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "dump.schema.json").read_text())


def test_dumps_of_recompiles_checks_and_failures_fit_the_schema(run, data_dependent):
    compiled = torch.compile(lambda x, k: x[x > 0].sum() * k + x[1:], backend="aot_eager")
    for size, scale in ((4, 0.5), (6, 0.5), (6, 2.5)):
        compiled(torch.randn(size), scale)
    with pytest.raises(RuntimeError):
        torch.compile(lambda x: x @ x, backend="aot_eager", fullgraph=True)(torch.ones(2, 3))
    torch.compile(lambda x: x.sin() @ torch.ones(4, 2), dynamic=True)(torch.ones(3, 4))
    dumps = run.dumps()
    assert {"code", "compile", "failure", "program"} <= {field for dump in dumps for field in dump}
    for dump in dumps:
        jsonschema.validate(dump, SCHEMA)
        assert set(dump) <= set(SCHEMA["properties"])
