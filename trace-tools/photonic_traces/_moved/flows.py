from photonic_traces.formats.traffic import *
