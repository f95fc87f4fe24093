from photonic_traces.formats.dumpi_files import *
