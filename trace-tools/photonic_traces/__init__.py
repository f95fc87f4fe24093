"""Trace readers and the converter."""
