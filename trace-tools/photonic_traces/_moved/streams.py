from photonic_traces.io.streams import *
from photonic_traces.io.text import encoding
