"""The cost of the AWGR scenarios at the paper's size: 1,728 hosts and 4.6 million packets.

The budget of one run is 30 CPU seconds and 1 GB.
"""

import argparse
import itertools

from measure import print_table, run_scenario

from ns3_photonic import example
from ns3_photonic.studies._awgr_cases import NETWORKS, READINGS, reading_keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=1, help="keep the fastest of so many runs")
    repeat = parser.parse_args().repeat
    rows = []
    for network, reading in itertools.product(NETWORKS, READINGS):
        settings = {
            key: str(value).lower() for key, value in reading_keys(reading, network).items()
        }
        cost, summary = run_scenario(example(f"awgr-{network}"), settings, repeat=repeat)
        reservations = summary["segments"] + summary["failed_reservations"]
        packets = summary["packets_delivered"]
        rows.append([network, reading, packets, reservations, cost.cpu_s, cost.peak_mb])
    print_table(["Network", "Reading", "Packets", "Reservations", "CPU s", "Peak MB"], rows)


if __name__ == "__main__":
    main()
