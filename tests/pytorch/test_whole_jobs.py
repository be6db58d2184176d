"""Training and serving loops, as people write them, run under TV_CHECK=strict."""

import json

import pytest
import torch
import transformers
from architectures import DECODER, TEXT
from torch import nn
from torch.utils.checkpoint import checkpoint

CHECKPOINTS = "checkpointed dropout of a dynamic size"
full = pytest.mark.full
BACKENDS = pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=full)])


@pytest.fixture(autouse=True)
def strict(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK", "strict")
    monkeypatch.chdir(run.folder)


def skip_on_2_10(what):
    if torch.__version__.startswith("2.10."):
        pytest.skip(f"without tv-check too, this Inductor cannot compile {what}")


class Blocks(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Linear(6, 16)
        self.block = nn.Sequential(nn.LayerNorm(16), nn.Linear(16, 16), nn.GELU(), nn.Dropout(0.1))

    def forward(self, x):
        x = self.embed(x)
        return (x + checkpoint(self.block, x, use_reentrant=False)).mean(1)


def batches():
    return [torch.randn(batch, length, 6) for batch, length in ((4, 5), (4, 7), (3, 9))]


@BACKENDS
def test_checkpointing_under_autocast(run, backend):
    if backend == "inductor":
        skip_on_2_10(CHECKPOINTS)
    model = Blocks()
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9)
    compiled = torch.compile(model, backend=backend)
    for x in batches():
        with torch.autocast("cpu", torch.bfloat16):
            loss = compiled(x).float().square().mean()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    run.assert_proved()


@full
@pytest.mark.parametrize("name", ["SGD", "Adam", "AdamW", "RMSprop", "Adagrad"])
@pytest.mark.parametrize("rate", [1e-2, torch.tensor(1e-2)], ids=["float", "tensor"])
def test_whole_step_with_optimizer_and_scheduler(run, name, rate):
    model = nn.Linear(6, 2)
    optimizer = getattr(torch.optim, name)(model.parameters(), 1 * rate, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 10)

    @torch.compile
    def step(x):
        model(x).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()

    for x in batches():
        step(x)
        schedule.step()
    run.assert_proved()


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=full)])
def test_data_parallel_ranks_that_have_no_variable(run, backend):
    code = f"""
        import torch, torch.distributed as distributed

        def train(rank):
            store = "file://{run.folder}/store"
            distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
            layers = [torch.nn.Linear(600, 600) for _ in range(2)]
            model = torch.nn.parallel.DistributedDataParallel(
                torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1]), bucket_cap_mb=1
            )
            compiled = torch.compile(model, backend="{backend}")
            for batch in (4, 6):
                compiled(torch.randn(batch, 600)).sum().backward()
            distributed.destroy_process_group()

        if __name__ == "__main__":
            torch.multiprocessing.start_processes(train, nprocs=2, start_method="fork")
        """
    done = run.script(code, RANK=None, GLOO_SOCKET_IFNAME="lo")
    assert done.returncode == 0, done.stderr
    run.assert_proved()
    assert sorted(path.name[-5:] for path in (run.folder / "dumps").iterdir()) == ["rank0", "rank1"]
    for path in run.paths():
        assert json.loads(path.read_text())["compile"]["rank"] == int(path.parent.name[-1])


@full
def test_lightning(run):
    import lightning

    skip_on_2_10(CHECKPOINTS)

    class Task(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.model = Blocks()

        def training_step(self, x, _):
            loss = self.model(x).square().mean()
            self.log("loss", loss)
            return loss

        def configure_optimizers(self):
            optimizer = torch.optim.AdamW(self.parameters())
            return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1)]

    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    loader = torch.utils.data.DataLoader(batches(), batch_size=None)
    lightning.Trainer(max_epochs=2, accelerator="cpu", **quiet).fit(torch.compile(Task()), loader)
    run.assert_proved()


@full
def test_transformers_trainer(run):
    skip_on_2_10(CHECKPOINTS)
    config = transformers.AutoConfig.for_model("bert", **TEXT)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    rows = [{"input_ids": torch.randint(3, 97, (5 + i // 4,)), "labels": i % 2} for i in range(11)]
    arguments = transformers.TrainingArguments(
        "out",
        torch_compile=True,
        gradient_checkpointing=True,
        per_device_train_batch_size=4,
        num_train_epochs=1,
        save_strategy="no",
        report_to=[],
        use_cpu=True,
    )

    def padded(rows):
        ids = nn.utils.rnn.pad_sequence([row["input_ids"] for row in rows], batch_first=True)
        labels = torch.tensor([row["labels"] for row in rows])
        return {"input_ids": ids, "attention_mask": (ids > 0).long(), "labels": labels}

    transformers.Trainer(model, arguments, padded, rows).train()
    run.assert_proved()


@pytest.mark.parametrize(
    ("cache", "backend"),
    [
        ("static", "eager"),
        pytest.param("static", "inductor", marks=full),
        pytest.param("dynamic", "inductor", marks=full),
    ],
)
def test_generation(run, cache, backend):
    if cache == "dynamic":
        skip_on_2_10("the bounds check of one vector kernel")
    config = transformers.AutoConfig.for_model("llama", **{**DECODER, "use_cache": True})
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    prompts = [torch.randint(3, 97, shape) for shape in ((2, 5), (3, 8))]
    options = {"max_new_tokens": 4, "do_sample": False, "cache_implementation": cache}
    expected = [model.generate(prompt, **options) for prompt in prompts]
    model.forward = torch.compile(model.forward, backend=backend)
    torch.testing.assert_close([model.generate(each, **options) for each in prompts], expected)
    run.assert_proved()


@full
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("test_efficientnet", {}),
        ("test_vit", {"dynamic_img_size": True}),
        ("test_convnext", {"drop_path_rate": 0.1}),
    ],
)
def test_timm(run, name, options):
    timm = pytest.importorskip("timm", reason="torchvision has no build for this PyTorch")
    model = timm.create_model(name, **options)
    compiled = torch.compile(model, dynamic=True, backend="aot_eager")
    compiled(torch.randn(2, 3, 64, 96)).sum().backward()
    with torch.no_grad():
        torch.compile(model.eval(), dynamic=True)(torch.randn(2, 3, 64, 96))
    run.assert_proved()


@full
@torch.no_grad()
def test_diffusion(run):
    import diffusers

    unet = diffusers.UNet2DModel(
        block_out_channels=(8, 16),
        down_block_types=("DownBlock2D", "AttnDownBlock2D"),
        up_block_types=("AttnUpBlock2D", "UpBlock2D"),
        layers_per_block=1,
        norm_num_groups=4,
    )
    compiled, scheduler = torch.compile(unet.eval()), diffusers.DDIMScheduler()
    scheduler.set_timesteps(2)
    for shape in ((2, 3, 16, 16), (2, 3, 12, 20)):
        sample = torch.randn(shape)
        for time in scheduler.timesteps:
            sample = scheduler.step(compiled(sample, time).sample, time, sample).prev_sample
    run.assert_proved()
