from photonic_traces.formats.columns import *
