from photonic_traces.formats.matrix import MAX_MATRIX_SIZE, read_matrix
from photonic_traces.formats.placement import read_placement
