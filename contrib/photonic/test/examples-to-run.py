# For ns-3's test.py: each example, whether to run it, and whether to run it under valgrind.
cpp_examples = [
    ("photonic-circuit-switch", "True", "True"),
    ("photonic-experiment", "True", "True"),
    ("photonic-experiment --topology=dragonfly --transport=lossless", "True", "True"),
    ("photonic-experiment --topology=benes", "True", "True"),
    ("photonic-experiment --topology=awgr-torus --transport=lossless", "True", "True"),
]

python_examples = []
