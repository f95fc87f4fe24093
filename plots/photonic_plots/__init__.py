"""Figures and reports from results folders."""
