"""Scenarios: their files, their keys and their values."""

from ns3_photonic.scenario._scenario import (
    SCHEMA_VERSION,
    Scenario,
    ScenarioLike,
    Section,
    StrPath,
    as_scenario,
    flatten,
    plain,
    warn_of_unused,
)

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
