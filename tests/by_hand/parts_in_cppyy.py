"""Tests that need the bindings. test_examples.py runs them in an interpreter of their own."""

import os
import re
import runpy
import subprocess
from pathlib import Path

import pytest
import trace_sources

import ns3_photonic

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "contrib/photonic/examples"
ns = ns3_photonic.load_ns()
ns.UsePicoseconds()


@pytest.fixture(autouse=True)
def _fresh_simulator():
    yield
    ns.Simulator.Destroy()


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("photonic-*.py")), ids=lambda p: p.stem)
def test_an_example_prints_what_its_twin_in_cpp_does(script, capsys, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    runpy.run_path(script)
    twin = Path(os.environ["PROGRAMS"]) / script.stem
    assert capsys.readouterr().out == subprocess.check_output([twin], text=True)


def test_mistakes_can_be_caught():
    transceivers, fibres = ns.TransceiverHelper(), ns.FibreHelper()
    laser = transceivers.Get(transceivers.Install(ns.NodeContainer(1)).Get(0))
    grating = ns.Make(ns.PassiveAwgr, Name="core", FirstChannel=40)
    fibres.Connect(laser.Output(), grating.Input(0))
    with pytest.raises(ns.photonic.InputError, match='"core": input 0 is attached twice'):
        grating.Input(0)
    with pytest.raises(ns.photonic.InputError, match='"core": channel 31 is off its grid'):
        ns.Simulator.Run()


def draw_star(graph):
    graph.AddHosts(4)
    hub = graph.AddSwitch("hub")
    for host in range(4):
        graph.Connect(host, hub)


def subclassed():
    class Star(ns.PacketFabricHelper):
        def Draw(self, graph):  # noqa: N802
            draw_star(graph)

    return ns.Make(Star, LinkRate="8Gbps")


def given_as_a_graph():
    graph = ns.NetworkGraph()
    draw_star(graph)
    network = ns.Make(ns.GraphHelper, LinkRate="8Gbps")
    network.SetGraph(graph)
    return network


@pytest.mark.parametrize("make_network", [subclassed, given_as_a_graph])
def test_a_topology_from_python_runs_an_experiment(make_network):
    experiment = ns.Make(ns.Experiment)
    experiment.SetTopology(make_network())
    experiment.SetTransport(ns.Make(ns.LosslessTransport, PacketSize=1000))
    pattern = ns.CreateComponent[ns.Pattern]("permutation")
    pattern.SetAttribute("MessageSize", 100_000)
    experiment.AddJob(ns.Make(ns.Job, Pattern=ns.PointerValue(pattern)))
    experiment.Install()
    events = []
    ranks = "/NodeList/*/ApplicationList/*/$ns3::photonic::ReplayApplication"
    ns.Config.ConnectWithoutContext(f"{ranks}/Started", lambda *_: events.append("start"))
    ns.Config.ConnectWithoutContext(f"{ranks}/Finished", lambda *_: events.append("end"))
    experiment.TraceConnectWithoutContext("Finished", lambda *_: events.append("done"))
    # A byte takes 1 ns. The hub stores one packet, and each link adds 500 ns.
    assert experiment.Run().end.GetNanoSeconds() == 100_000 + 1000 + 2 * 500
    assert events == ["start"] * 4 + ["end"] * 4 + ["done"]


def test_the_manual_lists_every_trace_source():
    assert trace_sources.PAGE.read_text() == trace_sources.page(), f"run {trace_sources.__file__}"


def test_every_trace_source_is_named_in_a_test():
    files = [*ROOT.glob("contrib/photonic/test/*.[ch]*"), *ROOT.glob("tests/**/*.py")]
    quoted = {name for file in files for name in re.findall(r'["/](\w+)(?=")', file.read_text())}
    assert [source[:2] for source in trace_sources.trace_sources() if source[1] not in quoted] == []
