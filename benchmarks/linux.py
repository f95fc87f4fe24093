"""Real Linux TCP beside the profile "linux", on the same link and through the same outages.

The link has 100 Mb/s and 200 us each way. Each case runs at nine onsets near 0.1 s. The table has
the least, the median and the most of each side, in milliseconds. Linux's side is the one recorded
in tests/reference, unless --measure is given, which needs root, /dev/net/tun and `ip`.
"""

import argparse
import json
import platform
import statistics
import tempfile
from pathlib import Path
from typing import Any

from measure import ROOT, build, measure, print_table

RECORDS = [ROOT / "tests" / "reference" / f"linux-{name}.json" for name in ("outage", "link")]
ONSETS = [0.1 + 0.00137 * step for step in range(9)]
# The window that Linux offers with this SO_RCVBUF, less a segment that it keeps in hand.
RCVBUF, WINDOW = 32768, 37648
WARM_BYTES = 200_000
FIGURES = ("least_s", "median_s", "most_s")

Case = dict[str, Any]


def run(program: Path, case: Case, buffer: int, *extra: object) -> float:
    """What a case measures: a message's time, a bulk flow's stall, or a whole transfer's time."""
    onset, *seed = extra
    arguments = [
        *(case["congestion_control"], 100e6, 200e-6, case.get("queue_bytes", 1_000_000)),
        *(0 if case.get("autotuned") else buffer, case["outage"], onset, case["outage_s"]),
        *(case["bytes"], WARM_BYTES if case["kind"] == "message" else 0, case.get("flows", 1)),
        *(case.get("late_every", 0), case.get("late_by_s", 0), *seed),
    ]
    stall, end, _ = map(float, measure([program, *map(str, arguments)]).stdout.split())
    return {"message": end - float(str(onset)), "bulk": stall, "transfer": end}[case["kind"]]


def spread(times: list[float]) -> list[float]:
    """The least, the median and the most."""
    return [round(pick(times), 4) for pick in (min, statistics.median, max)]


def describe(case: Case) -> str:
    """What sets a case apart, besides its kind and congestion control."""
    parts = [f"{case['bytes'] // 1000:,} kB"]
    if case["outage_s"]:
        parts.append(f"{case['outage']} {case['outage_s'] * 1e3:g} ms")
    if "flows" in case:
        parts.append(f"{case['flows']} flows")
    if "late_every" in case:
        parts.append(f"1 frame in {case['late_every']} {case['late_by_s'] * 1e3:g} ms late")
    if "queue_bytes" in case:
        parts.append(f"{case['queue_bytes'] // 1000} kB queue")
    return ", ".join(parts + ["autotuned"] * case.get("autotuned", False))


def main() -> None:
    """Print both sides of every case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", action="store_true", help="run this machine's kernel")
    parser.add_argument("--record", action="store_true", help="measure into linux-link.json")
    options = parser.parse_args()
    model = build("model-link")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        real = Path(folder, "linux-link")
        if options.measure or options.record:
            measure(["cc", "-O2", "-o", real, ROOT / "benchmarks" / "linux-link.c", "-lm"])
        for path in RECORDS:
            record = json.loads(path.read_text())
            records = options.record and path == RECORDS[-1]
            for case in record["cases"]:
                if options.measure or records:
                    times = [run(real, case, RCVBUF, onset) for onset in ONSETS]
                    case.update(zip(FIGURES, spread(times), strict=True))
                ours = [run(model, case, WINDOW, at, seed) for seed, at in enumerate(ONSETS, 1)]
                sides = [case[figure] for figure in FIGURES], spread(ours)
                cells = [" / ".join(f"{time * 1e3:.1f}" for time in side) for side in sides]
                rows.append((case["kind"], case["congestion_control"], describe(case), *cells))
            if records:
                head = json.dumps(record | {"kernel": platform.release(), "cases": "?"}, indent=1)
                cases = ",\n".join(f"  {json.dumps(case)}" for case in record["cases"])
                path.write_text(head.replace('"?"', f"[\n{cases}\n ]") + "\n")
    print_table(["Kind", "Control", "Case", "Linux, ms", "Model, ms"], rows)


if __name__ == "__main__":
    main()
