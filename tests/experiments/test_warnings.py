from pathlib import Path

import pytest

from ns3_photonic import Scenario, check, run, sweep

UNUSED = "network.ports is set, but the chosen modes do not use it"
BENES = {"network": {"topology": "benes", "ports": 4}, "transport": {"kind": "lossless"}}


@pytest.fixture
def with_ports(tiny):
    tiny.write_text(tiny.read_text().replace("[network]", "[network]\nports = 4"))
    return tiny


def test_a_key_of_another_mode_warns_once_wherever_it_was_set(with_ports, capsys):
    tables = {"network": {"ports": 4}, "workload": {"message_size": 100}}
    small = {"workload": tables["workload"]}
    for arguments in [(with_ports,), (tables,), (small, {"network.ports": 4})]:
        assert check(*arguments)["warnings"] == run(*arguments).summary["warnings"] == [UNUSED]
        assert capsys.readouterr().err == f"warning: {UNUSED}\n" * 2


def test_a_sweep_warns_once_before_its_first_run(with_ports, capsys):
    result = sweep(with_ports, {"workload.message_size": [100, 200]}, seeds=2, out="out")
    assert capsys.readouterr().err == f"warning: at 2 of 2 points: {UNUSED}\nout: 4 runs\n"
    assert [each.summary["warnings"] for each in result.runs()] == [[UNUSED]] * 4
    sweep(with_ports, {"workload.message_size": [100, 200]}, seeds=2, out="out")
    assert f"in 4 of 4 runs: {UNUSED}" in capsys.readouterr().err


def test_a_key_that_only_the_simulator_knows_to_be_idle_warns_once(capsys):
    result = run(BENES, {"steering.policy": "rotor"})
    (warning,) = result.summary["warnings"]
    assert warning.startswith("steering.policy has no effect")
    assert capsys.readouterr().err == f"warning: {warning}\n"


def test_a_warning_is_printed_while_the_run_goes_on(with_ports, processes):
    command = processes.start("photonic", "run", with_ports, "--set=workload.message_size=100GB")
    assert command.stderr.readline() == f"warning: {UNUSED}\n"
    assert command.poll() is None


def test_defaults_that_are_merely_written_out_do_not_warn(tiny, capsys):
    assert run(run(tiny).folder, {"transport.kind": "lossless"}).summary["warnings"] == []
    assert run(run(BENES).folder).summary["warnings"] == []
    assert capsys.readouterr().err == ""


def test_a_default_that_was_set_in_vain_is_pointed_out_but_misleads_no_result(tiny, capsys):
    default = Scenario(network={"topology": "benes"})["network.ports"]
    assert run(tiny, {"network.ports": default}).summary["warnings"] == []
    assert capsys.readouterr().err == f"warning: {UNUSED}\n"


def test_a_job_is_named_if_the_others_use_the_key():
    Path("flows.csv").write_text("src,dst,bytes\n0,1,100\n")
    jobs = [{"ranks": 2}, {"trace": "flows.csv"}]
    (warning,) = check({"workload": jobs}, {"workload.message_size": 100})["warnings"]
    assert warning.startswith("workload.1.message_size is set")


def test_warnings_that_differ_in_their_numbers_share_a_line(tiny, capsys):
    marks = {"transport.congestion_control": "dctcp"}
    sweep(tiny, {"network.ecn_threshold": ["10MB", "20MB", "30MB"]}, fixed=marks)
    (line,) = [each for each in capsys.readouterr().err.splitlines() if "is not below" in each]
    assert line.endswith("(likewise 2 with other numbers)")


@pytest.mark.parametrize(("policies", "warns"), [(["none"], True), (["none", "max-weight"], False)])
def test_steering_keys_warn_only_if_no_point_steers(capsys, policies, warns):
    scenario = {"network": {"ocs_radix": 4}, "steering": {"trigger": "periodic"}}
    sweep(scenario, {"steering.policy": policies}, fixed={"workload.message_size": 100})
    said = capsys.readouterr().err
    assert ("network.ocs_radix has no effect" in said) == ("steering.trigger" in said) == warns
