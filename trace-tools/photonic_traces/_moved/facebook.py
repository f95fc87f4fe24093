from photonic_traces.formats.coflow import read as read_coflow
from photonic_traces.formats.facebook_extract import read as read_facebook_extract
from photonic_traces.formats.fbflow import SAMPLE
from photonic_traces.formats.fbflow import read as read_fbflow
