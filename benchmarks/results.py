"""CPU time to load and draw a million messages, and to load the Python bindings."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import measure, print_table

MESSAGES = 1_000_000
HOSTS = 2744


def write_run(folder: Path) -> None:
    random = np.random.default_rng(1)
    src, dst = random.integers(0, HOSTS, (2, MESSAGES))
    start = random.random(MESSAGES).round(12)
    ends = {"src": src, "dst": dst, "src_host": src, "dst_host": dst}
    rest = {"bytes": random.integers(1, 10**6, MESSAGES), "kind": "p2p", "start_s": start}
    end = (start + random.lognormal(-9, 1, MESSAGES)).round(12)
    table = pd.DataFrame({"job": 0, **ends, **rest, "end_s": end})
    table.to_csv(folder / "messages.csv", index=False)
    summary = {"schema_version": 1, "completed": True, "hosts": HOSTS}
    (folder / "summary.json").write_text(json.dumps(summary))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_run(Path(folder))
        programs = {
            "Load a million messages": f"import photonic_plots as p; p.load({folder!r}).messages",
            "Write their report": f"import photonic_plots as p; p.write_report({folder!r})",
            "`import ns3_photonic`": "import ns3_photonic",
            "`ns3_photonic.load_ns()`": "import ns3_photonic; ns3_photonic.load_ns()",
            "`from ns import ns` after it": "import ns3_photonic; from ns import ns",
        }
        costs = {
            name: measure([sys.executable, "-c", code], repeat=2) for name, code in programs.items()
        }
    rows = [[name, cost.cpu_s] for name, cost in costs.items()]
    print_table(["In a new interpreter", "CPU s"], rows)


if __name__ == "__main__":
    main()
