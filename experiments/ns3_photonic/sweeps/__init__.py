"""Sweeps: one scenario over many values and seeds, on this machine or on a Dask cluster."""
