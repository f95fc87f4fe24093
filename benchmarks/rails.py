"""A training step on 2,048 GPUs with circuit rails. The budget is 60 CPU seconds and 4 GB."""

from measure import print_table, run_scenario

from ns3_photonic import example


def main() -> None:
    rows = []
    for servers in (16, 256):
        settings = {"network.servers": servers, "workload.data_parallel": servers // 4}
        cost, summary = run_scenario(example("llm-rails"), settings)
        facts = [summary[key] for key in ("hosts", "messages_delivered", "completion_time_s")]
        rows.append([*facts, cost.cpu_s, cost.peak_mb])
    print_table(["GPUs", "Messages", "Step s", "CPU s", "Peak MB"], rows)


if __name__ == "__main__":
    main()
