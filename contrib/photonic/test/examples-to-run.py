# For ns-3's test.py: each example, whether to run it, and whether to run it under valgrind.
cpp_examples = [
    ("photonic-circuit-switch", "True", "True"),
    ("photonic-experiment", "True", "True"),
    ("photonic-experiment --topology=dragonfly --transport=lossless", "True", "True"),
    ("photonic-experiment --topology=benes", "True", "True"),
    ("photonic-experiment --topology=awgr-torus --transport=lossless", "True", "True"),
    ("photonic-wdm-ring", "True", "True"),
    ("photonic-tunable-lasers", "True", "True"),
    ("photonic-ring-testbed", "True", "True"),
    ("photonic-ring-testbed --helper", "True", "True"),
    ("photonic-benes-racks", "True", "True"),
]

python_examples = []
