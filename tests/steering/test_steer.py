import json
import subprocess
import sys
from pathlib import Path

import pytest

from ns3_photonic.errors import InputError
from ns3_photonic.steering import policies, steer

PHOTONIC = Path(sys.executable).with_name("photonic")
CASES = json.loads((Path(__file__).parent.parent / "reference/steering-cases.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_algorithm_1_gives_the_reference(case):
    answer = steer(case["traffic"], case["ocs_count"], radix=case["radix"])
    assert answer.port_pods == case["ocs_port_pods"]
    assert answer.circuits == case["egress_pod_of_port"]
    assert answer.links == case["links"]


@pytest.mark.parametrize("policy", policies())
def test_every_policy_uses_every_port(policy):
    links = steer([[0, 5, 1], [2, 0, 0], [0, 9, 3]], 4, policy=policy).links
    assert [sum(row) for row in links] == [sum(column) for column in zip(*links, strict=True)]
    assert [sum(row) for row in links] == [4, 4, 4]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"demand": [[1, 2]]}, "square"),
        ({"demand": [[-1]]}, "negative"),
        ({"ocs_count": 0}, "ocs-count"),
        ({"radix": 0}, "radix"),
        ({"policy": "max-wieght"}, "max-weight"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        steer(**{"demand": [[1]], "ocs_count": 1} | arguments)


def test_command_reads_a_spreadsheet(tmp_path):
    matrix = tmp_path / "demand.csv"
    matrix.write_text("\ufeff31,5;100\r\n90;23\r\n")
    command = [PHOTONIC, "steer", matrix, "--ocs-count", "4", "--radix", "4", "--json"]
    assert json.loads(subprocess.check_output(command))["links"] == [[2, 6], [6, 2]]
