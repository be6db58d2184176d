"""Real models are proved, with no false alarm and no undecided step."""

import pytest
import torch
from architectures import ARCHITECTURES, build
from compile_run import quick_and_full

CLOSE = {"atol": 1e-3, "rtol": 1e-3}


@pytest.mark.parametrize("name", ["bert", "llama", "resnet"])
def test_through_aot_autograd(run, name):
    model, inputs = build(name)
    compiled = torch.compile(model, dynamic=True, backend="aot_eager")
    torch.testing.assert_close(compiled(**inputs)[0], model(**inputs)[0])
    run.assert_proved()
    assert run.steps(stage="aot")


@pytest.mark.parametrize("name", quick_and_full(ARCHITECTURES, ["mistral"]))
@torch.no_grad()
def test_default_backend(run, name):
    model, inputs = build(name)
    compiled = torch.compile(model, dynamic=True)
    torch.testing.assert_close(compiled(**inputs)[0], model(**inputs)[0], **CLOSE)
    run.assert_proved()
    assert run.steps(stage="inductor", kind="printed C++")


@pytest.mark.full
@pytest.mark.parametrize("name", ["bert", "resnet"])
def test_backward(run, name):
    model, inputs = build(name)
    weight = next(model.parameters())
    gradients = [
        torch.autograd.grad(each(**inputs)[0].sin().mean(), weight)
        for each in (torch.compile(model, dynamic=True), model)
    ]
    torch.testing.assert_close(*gradients, **CLOSE)
    run.assert_proved()
    assert run.steps(stage="backward")


@pytest.mark.full
@torch.no_grad()
def test_decoding_with_a_kv_cache(run):
    model, inputs = build("llama")

    def decode(step):
        output = step(**inputs, use_cache=True)
        for token in (4, 5, 6):
            next_ids = torch.full((5, 1), token)
            output = step(
                input_ids=next_ids, past_key_values=output.past_key_values, use_cache=True
            )
        return output.last_hidden_state

    torch.testing.assert_close(decode(torch.compile(model, dynamic=True)), decode(model), **CLOSE)
    run.assert_proved()
    assert any("past_key_values" in each.get("source", "") for each in run.dumps()[-1]["inputs"])
