"""`photonic _program`, which is not for people: LoadScenario in the module calls it."""

from ns3_photonic.running._program import serve as command

__all__ = ["command"]
