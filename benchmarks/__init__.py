"""Measurements of speed, scale and faults. `make bench` runs them; docs/speed.md has the figures."""
