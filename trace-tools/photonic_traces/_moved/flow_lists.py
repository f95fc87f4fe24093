from photonic_traces.formats.flows import as_flow
from photonic_traces.formats.flows import read as read_flows
from photonic_traces.formats.hpcc import read as read_hpcc
from photonic_traces.formats.opera import read as read_opera
