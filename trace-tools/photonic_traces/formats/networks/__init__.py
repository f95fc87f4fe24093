"""Topology files. Each reader fills a `network.Network`."""
