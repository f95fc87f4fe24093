from photonic_traces.io.archives import *
