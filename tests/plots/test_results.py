import math
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import photonic_plots as plots
from photonic_plots.units import describe, format_quantity, parse_quantity


def test_importing_and_reading_a_summary_loads_no_heavy_library(write_run):
    code = "import sys, photonic_plots as p; p.load(sys.argv[1]).summary; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, write_run()], text=True).split()
    assert not {"pandas", "numpy", "matplotlib", "scipy"} & set(modules)


def test_tables_gain_durations_and_rates(write_run):
    run = plots.load(write_run())
    assert run.completion_time == 4
    assert list(run.messages["time_s"]) == [1, 2, 3, 4]
    assert list(run.goodput["throughput_bps"]) == [800, 0, 2000, 400]


def test_a_table_that_was_not_recorded_is_empty_but_a_lost_folder_is_an_error(write_run):
    run = plots.Run(write_run(messages=None))
    assert run.messages.empty and "src_host" in run.messages
    shutil.rmtree(run.folder)
    with pytest.raises(plots.ResultsError, match="gone"):
        run.table("links")


@pytest.mark.parametrize(("cell", "name"), [("NA", "NA"), ("007", "007"), ("'=1+1", "=1+1")])
def test_text_cells_stay_text(write_run, cell, name):
    run = plots.Run(
        write_run(jobs=f"job,name,ranks,start_s,end_s,messages,bytes 0,{cell},1,0,1,1,1")
    )
    assert run.job_names == {0: name}


@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
def test_a_table_saved_again_on_windows_reads_the_same(write_run, separator):
    clean, saved = write_run("clean"), write_run("saved")
    text = (saved / "messages.csv").read_text()
    (saved / "messages.csv").write_text(
        (text + ",,,,,,,,\n\n").replace(",", separator), encoding="utf-8-sig", newline="\r\n"
    )
    tables = plots.Run(saved).messages, plots.Run(clean).messages
    pd.testing.assert_frame_equal(*tables, check_dtype=False)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("time_s,bytes 0,1", "goodput.csv: line 1: the column width_s is missing"),
        ("time_s,width_s,bytes 0,1,1 1,1,x", "goodput.csv: row 2: bytes is 'x', not a number"),
        ("time_s,width_s,bytes 0,1,1 1,1,1,1,1", "goodput.csv: cannot be read: .*line 3"),
    ],
)
def test_a_damaged_table_is_named(write_run, rows, message):
    with pytest.raises(plots.ResultsError, match=message):
        plots.Run(write_run(goodput=rows)).table("goodput")


def test_other_folders_and_versions_are_refused(write_run, tmp_path):
    with pytest.raises(plots.ResultsError, match="schema_version is 2"):
        plots.load(write_run(summary={"schema_version": 2}))
    with pytest.raises(plots.ResultsError, match="holds neither"):
        plots.load(tmp_path)
    with pytest.raises(plots.ResultsError, match="no such folder"):
        plots.load(tmp_path / "absent")


def test_circuits_at_a_time(write_run):
    run = plots.Run(write_run())
    assert run.circuits_at(1.9)[["src", "dst"]].to_numpy().tolist() == [[4, 6], [5, 7]]
    assert run.circuits_at()[["src", "dst"]].to_numpy().tolist() == [[4, 7], [5, 6]]


def test_means_match_the_table_of_students_t(sweep_folder):
    rows = (
        plots.load(sweep_folder).means().set_index(["steering.switching_time", "steering.outage"])
    )
    whole, partial = rows.loc[("1ms", "none")], rows.loc[("100ms", "drop")]
    assert whole["completion_time_s"] == 22
    assert whole["completion_time_s_ci95"] == pytest.approx(4.303 / math.sqrt(3), rel=1e-3)
    assert partial["completion_time_s_ci95"] == pytest.approx(12.706 / 2, rel=1e-3)
    assert (partial["runs"], partial["completion_time_s_n"]) == (3, 2)
    assert math.isnan(plots.mean_interval([5])[1])


def test_intervals_cover_the_true_mean_95_times_in_100():
    samples = np.random.default_rng(1).normal(10, 3, 20_000)
    rows = plots.means(pd.DataFrame({"point": np.arange(20_000) // 4, "y": samples}), ["point"])
    assert ((rows["y"] - 10).abs() < rows["y_ci95"]).mean() == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize(
    ("column", "value", "name", "text"),
    [
        ("completion_time_s", 0.0125, "Completion time", "12.5 ms"),
        ("completion_time_s", 7200, "Completion time", "7,200 s"),
        ("throughput_bps", 1e10, "Throughput", "10 Gb/s"),
        ("energy_per_bit_j", 3e-12, "Energy per bit", "3 pJ/bit"),
        ("bytes_delivered", 2500, "Bytes delivered", "2.5 kB"),
        ("utilization.core", 0.125, "Utilisation: core", "12.5%"),
        ("network.ocs_radix", 16, "OCS radix", "16"),
    ],
)
def test_columns_get_names_and_units(column, value, name, text):
    assert describe(column).name == name
    assert format_quantity(value, describe(column).unit) == text


def test_settings_are_read_as_quantities():
    assert parse_quantity("20 µs") == (pytest.approx(20e-6), "s")
    assert parse_quantity("10Gbps") == parse_quantity("10 Gb/s") == (1e10, "b/s")
    assert parse_quantity("4KiB") == (4096, "B")
    assert parse_quantity("3d") is parse_quantity("drop") is None
