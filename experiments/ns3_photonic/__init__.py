"""Photonic networks for ns-3."""
