from photonic_traces.io.cells import is_data
from photonic_traces.io.table import *
