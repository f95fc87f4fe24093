"""`photonic steer`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import photonic_traces
from ns3_photonic.steering import steer


def command(
    matrix: Annotated[
        Path, typer.Argument(metavar="MATRIX.csv", help="A square table of pod-to-pod demand.")
    ],
    ocs_count: Annotated[int, typer.Option(metavar="K", help="The number of OCSs in all.")],
    radix: Annotated[
        int | None,
        typer.Option(metavar="R", help="The ports of an OCS; by default one for each pod."),
    ] = None,
    policy: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="A value of steering.policy; `photonic keys steering` lists them."
        ),
    ] = "max-weight",
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the links, and each OCS's circuits, as JSON.")
    ] = False,
) -> None:
    """Run a steering policy on a demand matrix, without a simulation.

    It prints the number of links from each pod (rows) to each pod (columns).
    """
    answer = steer(photonic_traces.read_matrix(matrix), ocs_count, radix=radix, policy=policy)
    if as_json:
        print(json.dumps({"schema_version": 1, "policy": policy, **asdict(answer)}))
        return
    for row in answer.links:
        print(*row, sep=",")
