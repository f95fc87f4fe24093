"""Records goldens: `python tests/compat/record.py golden NAME...`."""

import csv
import hashlib
import json
import sys
import tempfile
from pathlib import Path

import ns3_photonic as photonic

GOLDEN = Path(__file__).parent / "golden"


def digest(table, columns=None):
    """A table's columns, and a hash of what they hold, row by row."""
    with table.open(newline="") as file:
        reader = csv.DictReader(file)
        columns = columns or reader.fieldnames
        rows = [[row[column] for column in columns] for row in reader]
    text = json.dumps(rows).encode()
    return {"columns": ",".join(columns), "sha256": hashlib.sha256(text).hexdigest()[:16]}


def run(name, folder):
    """The summary of a golden scenario, whose tables are then in the folder."""
    photonic.run(GOLDEN / f"{name}.toml", out=folder, allow_incomplete=True, progress=False)
    return json.loads((folder / "summary.json").read_bytes())


def record(name):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "run")
        summary = run(name, folder)
        tables = {table.name: digest(table) for table in sorted(folder.glob("*.csv"))}
    del summary["warnings"]
    text = json.dumps({"summary": summary, "tables": tables}, indent=1)
    (GOLDEN / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    if sys.argv[1:2] != ["golden"]:
        sys.exit(__doc__)
    for each in sys.argv[2:]:
        record(each)
