"""The hand-built examples against closed forms."""

import math
import os
import re
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from pytest import approx

# A datagram with its UDP and IP headers, and then with Ethernet's header, preamble and gap.
DATAGRAM = 1028
WIRE_BITS = 8 * (DATAGRAM + 38)
FRAME_US = WIRE_BITS / 10e3
TCP_GBPS = 10 * 1500 / 1538
LIGHT_KM_PER_US = 0.299792458 / 1.468


@dataclass
class Flow:
    lost: int
    delay_us: float
    gbps: float


def run(programs, name, *options, folder=None):
    """An example's margin in dB, if it prints one, and its flows."""
    printed = subprocess.check_output([programs / name, *options], text=True, cwd=folder)
    margin = re.search(r"margin (?:of )?([\d.]+) dB", printed)
    rows = re.findall(r"(\d+) lost, last delay ([\d.]+) us, ([\d.]+) Gb/s", printed)
    flows = [Flow(int(lost), float(delay), float(rate)) for lost, delay, rate in rows]
    return margin and float(margin[1]), flows


def dropped_share(channel, ring):
    """A Lorentzian of 0.7 nm."""
    detuning = 299792.458 / (190 + channel / 10) - 299792.458 / (190 + ring / 10)
    return 1 / (1 + (2 * math.remainder(detuning, 13) / 0.7) ** 2)


def test_wdm_ring(programs):
    margin, (direct, routed, *tcp) = run(programs, "photonic-wdm-ring")
    assert direct.delay_us == approx(FRAME_US + 2 * 2, abs=1e-4)
    assert routed.delay_us == approx(3 * FRAME_US + 5 * 2, abs=1e-4)
    assert [flow.gbps for flow in tcp] == approx([TCP_GBPS] * 2, rel=0.02)
    assert not any(flow.lost for flow in (direct, routed, *tcp))
    # Channel 26 is added, passes three rings and two spans, and is dropped. Crosstalk costs little.
    passing = sum(0.1 - 10 * math.log10(1 - dropped_share(26, ring)) for ring in (34, 30, 34))
    assert 0 < 23 - 2 * 1 - passing - 0.2 * 4 * LIGHT_KM_PER_US - margin < 0.1


def test_tunable_lasers(programs):
    for tuning_us in (5, 45, 300):
        option = f"--tuningTime={tuning_us}us"
        margin, (before, after, *tcp) = run(programs, "photonic-tunable-lasers", option)
        assert margin == approx(23 - 3 - 0.2 * LIGHT_KM_PER_US, abs=0.005)
        assert (before.lost, after.lost) == (0, math.ceil(tuning_us / 10))
        assert before.delay_us == after.delay_us == approx(FRAME_US + 1, abs=1e-4)
        assert [flow.gbps for flow in tcp] == approx([TCP_GBPS] * 2, rel=0.01)


def test_the_testbed_from_parts_is_the_helpers(programs):
    margin, flows = run(programs, "photonic-ring-testbed")
    helpers_margin, helpers_flows = run(programs, "photonic-ring-testbed", "--helper")
    assert flows == helpers_flows
    crosstalk = -10 * math.log10(1 - sum(dropped_share(other, 26) for other in (30, 34, 38)))
    assert helpers_margin == approx(10 - 12.5 - crosstalk + 23, abs=1e-3)
    # The helper's fibres lose nothing.
    assert margin == approx(helpers_margin - 0.2 * 0.5 * LIGHT_KM_PER_US, abs=1e-3)

    through_core, steered, untouched, *tcp = flows
    assert through_core.delay_us == approx(6 * (FRAME_US + 0.5), abs=1e-4)
    assert steered.delay_us == approx(4 * (FRAME_US + 0.5), abs=1e-4)
    assert (steered.lost, untouched.lost) == (20 // 10, 0)
    assert [flow.gbps for flow in tcp] == approx([TCP_GBPS] * 2, rel=0.02)


def test_benes_racks(programs):
    _, (first, second, across, tcp) = run(programs, "photonic-benes-racks")
    crossing = 0.003 + WIRE_BITS / 512e3 + 2 * 0.010
    assert first.delay_us == second.delay_us == approx(crossing, abs=1e-4)
    assert across.delay_us == approx(2 * crossing + 8 * (DATAGRAM + 2) / 40e3 + 1, abs=1e-4)
    assert tcp.gbps == approx(40 * 1500 / 1502, rel=0.02)
    _, slotted = run(programs, "photonic-benes-racks", "--switching=tdm")
    assert [flow.lost for flow in (first, second, across, tcp, *slotted)] == [0] * 8


def test_traces_are_in_nanoseconds_and_change_nothing(programs, tmp_path):
    traced = run(programs, "photonic-wdm-ring", "--traces", folder=tmp_path)
    assert traced == run(programs, "photonic-wdm-ring")
    assert len(list(tmp_path.glob("*.pcap"))) == 6
    # Router 2 first sees an ARP request: 84 bytes on the wire, and two spans.
    capture = (tmp_path / "wdm-ring-2-1.pcap").read_bytes()
    assert struct.unpack("I20xII", capture[:32]) == (0xA1B23C4D, 0, 4067)
    lines = (tmp_path / "wdm-ring.tr").read_text().splitlines()
    assert {line[0] for line in lines} == set("+-r")
    assert next(line for line in lines if line[0] == "r").startswith("r 0.000004067 /NodeList/2/")


def test_from_python(programs, tmp_path):
    tests = Path(__file__).with_name("parts_in_cppyy.py")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-q", "--noconftest", tests],
        cwd=tmp_path,
        env=os.environ | {"PROGRAMS": str(programs), "PYTHONPATH": str(tests.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
