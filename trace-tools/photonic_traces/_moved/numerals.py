from photonic_traces.io.numerals import *
