"""Scenarios: their files, their keys and their values."""

from ns3_photonic.scenario._attachments import plain
from ns3_photonic.scenario._scenario import (
    SCHEMA_VERSION,
    Scenario,
    ScenarioLike,
    Section,
    StrPath,
    as_scenario,
    warn_of_unused,
)
from ns3_photonic.scenario._tables import flatten

__all__ = [
    "SCHEMA_VERSION",
    "Scenario",
    "ScenarioLike",
    "Section",
    "StrPath",
    "as_scenario",
    "flatten",
    "plain",
    "warn_of_unused",
]
