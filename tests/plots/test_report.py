import re

import pandas as pd
import pytest

import photonic_plots as plots

MARKUP = "<script>alert(1)</script>"
NO_FIGURES = dict.fromkeys(["nodes", "links", "messages", "timeline", "throughput", "tcp"])


def test_a_runs_report_is_self_contained(write_run):
    folder = write_run()
    page = plots.write_report(folder).read_text()
    assert page.count('src="data:image/svg+xml') == 13
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert "<dd>4 s</dd>" in page and "drops.outage = 7" in page and "[steering]" in page


def test_an_incomplete_run_says_so_and_users_text_stays_text(write_run):
    summary = {"completed": False, "completion_time_s": None, "reason": MARKUP}
    jobs = f"job,name,ranks,start_s,end_s,messages,bytes 0,{MARKUP},1,0,,1,1 1,b,1,0,,1,1"
    folder = write_run("<i>", summary | {"warnings": [MARKUP]}, jobs=jobs, **NO_FIGURES)
    page = plots.write_report(folder).read_text()
    assert "did not complete" in page and page.count("<figure") == 1
    assert "<script" not in page and "<i>" not in page and page.count("&lt;script&gt;") == 3


def test_a_sweeps_report_lists_failures_and_saves_figures(sweep_folder):
    page = plots.write_report(sweep_folder, formats=["svg"]).read_text()
    assert "1 of 18 runs did not complete" in page and "&lt;b&gt;stuck" in page
    assert "22.0 ± 2.5 s" in page
    assert {path.name for path in (sweep_folder / "figures").iterdir()} == {
        "completion_time_s.svg",
        "completion_time_s-relative.svg",
    }


def test_a_comparison_gives_the_speed_up_and_what_differs(write_run, tmp_path):
    runs = {
        "plain": plots.Run(write_run("none", **NO_FIGURES)),
        "steered": plots.Run(write_run("max-weight", {"completion_time_s": 2.5}, **NO_FIGURES)),
    }
    page = plots.write_comparison(tmp_path / "both.html", runs).read_text()
    assert "<dd>1.60 ×</dd>" in page
    assert '<td>steering.policy</td><td>none</td><td class="short">max-weight</td>' in page


def test_a_page_replaces_only_its_own_kind(tmp_path):
    path = tmp_path / "report.html"
    for seconds in (1, 0.002):
        plots.write_page(path, "Study", [plots.Section("T", pd.DataFrame({"stall_s": [seconds]}))])
    assert ">2 ms<" in path.read_text()
    path.write_text("my own notes")
    with pytest.raises(plots.ResultsError, match="not one of our reports"):
        plots.write_page(path, "Study", [])
    assert path.read_text() == "my own notes"
    with pytest.raises(plots.ResultsError, match="cannot be written"):
        plots.write_page(path / "below-a-file.html", "Study", [])
