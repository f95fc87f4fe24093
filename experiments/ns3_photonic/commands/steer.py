"""`photonic steer`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import photonic_traces
from ns3_photonic import display
from ns3_photonic.steering import check_arguments, steer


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
    check_arguments(ocs_count, radix or 1, policy)
    demand = photonic_traces.load_matrix(matrix)
    display.Warnings().give(demand.warnings)
    answer = steer(demand.rows, ocs_count, radix=radix, policy=policy)
    if as_json:
        labels = {"labels": demand.labels} if demand.labels else {}
        print(json.dumps({"schema_version": 1, "policy": policy, **labels, **asdict(answer)}))
        return
    if demand.labels not in ([], list(map(str, range(len(demand.rows))))):
        display.note(f"Rows and columns are in the order {', '.join(demand.labels)}")
    for row in answer.links:
        print(*row, sep=",")
