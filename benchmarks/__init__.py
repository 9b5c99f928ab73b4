"""Measurements of speed, scale and faults. docs/speed.md has the figures."""
