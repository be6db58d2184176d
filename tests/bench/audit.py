"""The share of the algebra's lemmas that Z3 confirms, on the recorded models and kernels.

python tests/bench/audit.py BUILD
"""

import json
import sys
from pathlib import Path

from measure import measure, print_heading, print_row

DUMPS = Path(__file__).parents[1] / "dumps"
COUNTS = ("confirmed", "undecided", "refuted")


def main(build):
    print_heading("dumps", *COUNTS, "share", "time", "against no audit")
    for name in ("models", "inductor", "code"):
        check = (Path(build) / "tv-check", "-j", "1", "--json", "--timeout", "600", DUMPS / name)
        plain, audited = measure(*check, runs=1), measure(*check, "--audit", runs=1)
        audits = [json.loads(line)["audit"] for line in audited.output.splitlines()]
        counts = [sum(audit[each] for audit in audits) for each in COUNTS]
        print_row(
            name,
            *(f"{count:,}" for count in counts),
            f"{counts[0] / sum(counts):.2%}",
            f"{audited.seconds:.0f} s",
            f"{audited.seconds / plain.seconds:.0f}x",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
