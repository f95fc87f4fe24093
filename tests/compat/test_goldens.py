"""Small scenarios give, to the last digit and row, the results that were recorded for them."""

import json

import pytest
import record


def recorded_part(now, then):
    """Leaves out the figures that a summary has gained."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: recorded_part(now[name], then[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [recorded_part(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("name", sorted(path.stem for path in record.GOLDEN.glob("*.toml")))
def test_golden(name, tmp_path):
    golden = json.loads((record.GOLDEN / f"{name}.json").read_bytes())
    summary = record.run(name, tmp_path / "run")
    assert recorded_part(summary, golden["summary"]) == golden["summary"]
    tables = {
        table: record.digest(tmp_path / "run" / table, then["columns"].split(","))
        for table, then in golden["tables"].items()
    }
    assert tables == golden["tables"]
