"""The time that `tv-check explain` takes for 1,000 dumps of one run.

    python tests/bench/explain.py TV_CHECK

The runs are made from recorded dumps. Prints Markdown.
"""

import gzip
import itertools
import json
import sys
import tempfile
from pathlib import Path

from measure import measure, print_heading, print_row

DUMPS = Path(__file__).parents[1] / "dumps"
COUNT = 1000
GRAPHS_PER_FUNCTION = 8  # Dynamo's recompile limit


def load(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def small_functions():
    """The recorded run, over and over under other names."""
    recorded = [load(path) for path in sorted((DUMPS / "runs" / "recompiles").iterdir())]
    for copy in itertools.count():
        for dump in recorded:
            name = f"{dump['graph']['name']}_{copy}"
            start = dump["compile"]["start"] + 60 * copy
            yield dump | {
                "graph": dump["graph"] | {"name": name},
                "compile": dump["compile"] | {"start": start},
            }


def models(names):
    """Whole models, each rejecting a batch of 1 in every graph that came before."""
    recorded = [load(DUMPS / "models" / f"{name}.json.gz") for name in names]
    for function, dump in enumerate(itertools.cycle(recorded)):
        traced = [each for each in dump["inputs"] if "source" in each and "hint" in each]
        batch = next(each for each in traced if each["source"].endswith(".size()[0]"))
        call = [
            {"source": each["source"], "value": 1 if each is batch else each["hint"]}
            for each in traced
        ]
        for index in range(GRAPHS_PER_FUNCTION):
            lookups = [{"graph": f"{function}/{earlier}"} for earlier in range(index)]
            yield dump | {
                "graph": {"name": f"forward_{function}", "id": f"{function}/{index}"},
                "compile": {"seconds": 1, "lookups": lookups, "call": call},
            }


def main(tv_check):
    all_models = sorted(path.name.split(".")[0] for path in (DUMPS / "models").iterdir())
    runs = {
        "small functions": small_functions(),
        "BERT, GPT-2 and Llama": models(["bert", "gpt2", "llama"]),
        f"all {len(all_models)} recorded models": models(all_models),
    }
    print_heading("1,000 dumps of", "MB", "recompiles", "seconds", "peak MB", "against `cat`")
    for title, dumps in runs.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{index:04}.json") for index in range(COUNT)]
            for path, dump in zip(paths, dumps, strict=False):
                path.write_text(json.dumps(dump))
            cost = measure(tv_check, "explain", "--json", folder, runs=3)
            reading = measure("sh", "-c", 'cat "$0"/* | wc -c', folder, runs=3)
        explained = json.loads(cost.output)
        assert explained["graphs"] == COUNT and not explained["out_of_time"]
        print_row(
            title,
            f"{int(reading.output) / 1e6:.0f}",
            explained["recompiles"],
            f"{cost.seconds:.2f}",
            f"{cost.megabytes:.0f}",
            f"{cost.seconds / reading.seconds:.0f}x",
        )


if __name__ == "__main__":
    main(sys.argv[1])
