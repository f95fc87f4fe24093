from photonic_traces.formats.pairs import read as read_pairs
from photonic_traces.formats.sizes import read as read_sizes
