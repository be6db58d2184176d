"""Real models, each in a process of its own: `warm_up` holds, and so does `explain`'s advice."""

import json
from pathlib import Path

import pytest
from analysing import answer

JOB = Path(__file__).with_name("serving_job.py")


def job(run, *arguments, **variables):
    done = run.python(JOB, *arguments, **{"TV_CHECK": None, **variables})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("model", ["llama", "llama_static_cache", "mixture_of_experts", "resnet"])
def test_no_request_compiles_after_a_warm_up(run, model):
    result = job(run, "warm", model)
    assert result["verdict"] == "covered", result["report"]
    assert result["calls"] <= 10


@pytest.mark.parametrize(
    ("model", "title"),
    [
        ("llama", "LlamaForCausalLM.forward"),
        ("llama_static_cache", "LlamaForCausalLM.forward"),
        ("detector", "DetrForObjectDetection.forward"),
        ("unet", "UNet2DConditionModel.forward"),
    ],
)
def test_the_recommendation_gives_fewer_graphs(run, model, title):
    before = job(run, "serve", model, TV_CHECK="record")
    _, explained = answer("explain", run.folder / "dumps")
    (function,) = explained["functions"]
    assert function["title"] == title and function["caller"]["file"].endswith("serving.py")
    if model.startswith("llama"):
        assert [fix["code"] for c in function["causes"] for fix in c["fixes"] if fix["code"]] == []
        prompts = "--range", "input_ids.size(1)=2..4096"
        assert answer("plan", run.folder / "dumps", *prompts)[0] == 0
        status, covered = answer("cover", run.folder / "dumps", *prompts)
        assert status == 0 and any(case["not_asked"] for case in covered["functions"][0]["cases"])

    (run.folder / "explained.json").write_text(json.dumps(explained))
    after = job(run, "serve", model, "explained.json")
    assert after["serving"] <= 1
    assert after["at start"] + after["serving"] < before["serving"]
