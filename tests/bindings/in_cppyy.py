"""Tests that load ns-3 into the interpreter; test_bindings.py runs them in one of their own."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import ns3_photonic
from ns3_photonic import InputError

ns = ns3_photonic.load_ns("applications", "point-to-point")
ns.UsePicoseconds()


@pytest.fixture(autouse=True)
def _fresh_simulator():
    yield
    ns.Simulator.Destroy()


def attribute(owner, name):
    value = ns.StringValue()
    owner.GetAttribute(name, value)
    return str(value.Get())


def send(network, size):
    """A stock TCP transfer from the first host to the last. Returns the receiving application."""
    network.InstallInternet()
    hosts = network.GetHosts()
    last = hosts.GetN() - 1
    address = ns.InetSocketAddress(ns.GetHostAddress(last), 5000).ConvertTo()
    sender = ns.BulkSendHelper("ns3::TcpSocketFactory", address).Install(hosts.Get(0)).Get(0)
    sender.SetAttribute("MaxBytes", size)
    return ns.PacketSinkHelper("ns3::TcpSocketFactory", address).Install(hosts.Get(last)).Get(0)


def test_our_names_are_shared_unless_ns3_has_them():
    assert ns.BenesHelper is ns.photonic.BenesHelper
    assert ns.BenesHelper.GetTypeId().GetGroupName() == "Photonic"
    ns.cppyy.cppdef("namespace ns3 { struct Twin {}; namespace photonic { struct Twin {}; } }")
    assert ns.Twin is not ns.photonic.Twin
    assert not hasattr(ns, "WifiHelper")
    with pytest.raises(InputError, match='did you mean "wifi"'):
        ns3_photonic.load_ns("wify")


def test_classes_have_the_layout_of_the_libraries():
    assert ns.cppyy.sizeof(ns.UdpClient) == ns.UdpClient.GetTypeId().GetSize()


def test_attributes_take_plain_values():
    results = ns.Make(ns.Results, Tcp=True, Messages=ns.BooleanValue(False))
    assert (attribute(results, "Tcp"), attribute(results, "Messages")) == ("true", "false")
    device = ns.Make(ns.PointToPointNetDevice, DataRate=1e10, InterframeGap="2ns")
    assert attribute(device, "DataRate") == "10000000000bps"
    device.SetAttribute("InterframeGap", ns.NanoSeconds(3))
    assert ns.Time(attribute(device, "InterframeGap")) == ns.NanoSeconds(3) > ns.NanoSeconds(2)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ns.Make(ns.Results, Tpc=True), 'Results: attribute "Tpc".*did you mean "Tcp"'),
        (lambda: ns.Make(ns.Results).SetAttribute("Tcp", "maybe"), 'Results::Tcp: "maybe"'),
        (lambda: ns.Make(ns.Results, Tcp={}), "Results::Tcp: a dict"),
        (lambda: ns.Make(ns.PointToPointNetDevice, Mtu=-1), 'Mtu: "-1"'),
        (lambda: ns.Config.SetDefault("ns3::TcpSoket::SegmentSize", 1), '"ns3::TcpSocket"'),
        (lambda: ns.Config.SetDefault("ns3::TcpSocketBase::MinRto", "3 parsecs"), "MinRto"),
        (lambda: ns.Make(ns.PacketSink).TraceConnectWithoutContext("Rz", print), '"Rz"'),
        (lambda: ns.Config.Connect("/NodeList/9/DeviceList/0/MacTx", print), "no object"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_fatal_errors_of_stock_helpers_are_exceptions_again_and_again():
    for name in ("DataRat", "Mut"):
        with pytest.raises(ns.FatalError, match=name):
            ns.PointToPointHelper().SetDeviceAttribute(name, ns.StringValue("1"))


def test_sinks_see_every_byte_and_may_keep_their_arguments():
    network = ns.Make(ns.BenesHelper)
    packets, round_trips = [], []
    send(network, 20_000).TraceConnectWithoutContext("Rx", lambda packet, _: packets.append(packet))
    path = "/NodeList/0/$ns3::TcpL4Protocol/SocketList/0/RTT"
    ns.Simulator.Schedule(
        ns.NanoSeconds(1), ns.Config.Connect, path, lambda *given: round_trips.append(given)
    )
    ns.Simulator.Run()
    assert sum(packet.GetSize() for packet in packets) == 20_000
    assert {context for context, _, _ in round_trips} == {path}
    assert round_trips[0][1].IsZero() and ns.Time(0) < round_trips[0][2] < ns.MilliSeconds(2)


def test_events_run_in_order_can_be_cancelled_and_pass_on_exceptions():
    seen = []
    for delay in (2, 1):
        ns.Simulator.Schedule(ns.Seconds(delay), lambda: seen.append(ns.Now().GetSeconds()))
    ns.Simulator.Schedule(ns.Seconds(1.5), seen.append, "cancelled").Cancel()
    ns.Simulator.Schedule(ns.Seconds(3), lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError) as raised:
        ns.Simulator.Run()
    assert seen == [1, 2] and raised.traceback[-1].name == "<lambda>"


def steered_tree(policy):
    shape = {"Pods": 2, "TorsPerPod": 1, "HostsPerTor": 1, "AggsPerPod": 1, "OcsRadix": 2}
    network = ns.Make(ns.FatTreeHelper, **shape)
    network.GetController().SetAttribute("Policy", policy)
    return network


@pytest.mark.parametrize(("circuits", "uses_core"), [([[0, 1]], True), (np.array([[1, 0]]), False)])
def test_a_python_policy_decides_the_path(circuits, uses_core):
    problems = []
    network = steered_tree(lambda problem: problems.append(problem) or circuits)
    sink = send(network, 10_000)
    ns.Simulator.Run()
    assert sink.GetTotalRx() == 10_000
    assert (network.GetLinks().GetLayerBytes("agg-core") > 0) == uses_core
    assert [list(setting) for setting in problems[0].current] == [[0, 1]]


@pytest.mark.parametrize(
    ("policy", "error", "message"),
    [
        (lambda _: None, InputError, "returned None"),
        (lambda _: [[0.5, 1]], InputError, "a list of the pods"),
        (lambda _: [[-1, 1]], InputError, "a list of the pods"),
        (lambda _: [[0, 0]], ns.photonic.InputError, "steering.policy"),
        (lambda _: [], ns.photonic.InputError, "steering.policy"),
        (lambda _: {}["oops"], KeyError, "oops"),
    ],
)
def test_a_wrong_policy_is_an_exception(policy, error, message):
    with pytest.raises(error, match=message):
        network = steered_tree(policy)
        network.Install()
        ns.Simulator.Run()


@pytest.fixture
def scratch(monkeypatch, capsys):
    """Runs a program of scratch/ here, to spare loading ns-3 again, and gives its output."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(Path(__file__).parents[2] / "scratch" / name))
        return capsys.readouterr().out

    yield run
    ns.Config.Reset()


def test_the_policy_program_beats_no_steering(scratch):
    plain, best, ours = map(float, re.findall(r"(\S+) ms", scratch("steering-policy.py")))
    assert ours == best < plain / 1.5


@pytest.mark.parametrize(("mode", "stall"), [("drop", 0.6), ("buffer", 0.204)])
def test_the_outage_program_stalls_as_tcps_back_off_says(scratch, tmp_path, mode, stall):
    """Retries come 200 and 600 ms after a loss, and only the second is after the 204 ms outage."""
    output = scratch("outage.py", "--outage", mode, "--plot", str(tmp_path / "window.svg"))
    end = float(re.search(r"5000000 bytes arrived by (\S+) s", output)[1])
    assert stall + 0.004 < end < stall + 0.006
    assert "window from 1448 to" in output and (tmp_path / "window.svg").exists()


def test_a_scenario_gives_the_folder_of_a_run_and_can_be_watched(tmp_path):
    scenario = ns3_photonic.Scenario.load(ns3_photonic.example("outage"))
    changes = {
        "steering": {"policy": lambda p: [s.GetShifted(1) for s in p.switches], "outage": "buffer"},
        "steering.port_poll_time": "0s",
        "workload.message_size": "3MB",
    }
    experiment = ns3_photonic.load_experiment(scenario, changes, out=tmp_path / "watched")
    experiment.Install()
    outages = []
    controller = experiment.GetTopology().GetController()
    controller.TraceConnectWithoutContext("OutageEnd", outages.append)
    assert not (tmp_path / "watched").exists()
    experiment.Run()
    watched, plain = ns3_photonic.load(tmp_path / "watched"), ns3_photonic.run(scenario, changes)
    assert watched.record["contents"] == plain.record["contents"] and not watched.damage()
    assert [each.end.GetSeconds() for each in outages] == pytest.approx(
        list(plain.reconfigurations["end_s"])
    )
    with pytest.raises(InputError, match="watched: already holds a run"):
        ns3_photonic.load_experiment(scenario, out=tmp_path / "watched")


def test_a_scenario_that_is_refused_or_never_run_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match=r"^workload\.trace: .*absent"):
        ns3_photonic.load_experiment({"workload": {"trace": "absent"}}, out=tmp_path / "out")
    ns3_photonic.load_experiment({}, out=tmp_path / "out")
    ns.Simulator.Destroy()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("scenario", "seed"), [({}, 7), ({"seed": 3}, 3)])
def test_a_scenario_without_a_seed_takes_the_run_number(tmp_path, scenario, seed):
    ns.RngSeedManager.SetRun(7)
    small = {"workload.message_size": 100}
    ns3_photonic.load_experiment(scenario, small, out=tmp_path / "out").Run()
    ns.RngSeedManager.SetRun(1)
    assert ns3_photonic.load(tmp_path / "out").summary["seed"] == seed
