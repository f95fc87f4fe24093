"""The named studies, a module each. ns3_photonic.study says what such a module defines."""
