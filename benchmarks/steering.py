"""How long the steering policies take for 16 pods and 256 OCSs."""

import random

from measure import measure, print_table

from ns3_photonic import native_files

PODS = 16


def main() -> None:
    draw = random.Random(1)
    demand = " ".join(str(draw.paretovariate(1)) for _ in range(PODS * PODS))
    program = native_files.folder() / "bin" / "photonic-steer"
    rows = []
    for policy in ("none", "max-weight"):
        cost = measure([program, str(PODS), str(PODS), "256", policy], stdin=demand, repeat=5)
        rows.append((policy, cost.cpu_s * 1e3))
    print_table(["Policy", "CPU of the whole process, ms"], rows)


if __name__ == "__main__":
    main()
