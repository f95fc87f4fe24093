"""`photonic trace`."""

from photonic_traces.cli import app

__all__ = ["app"]
