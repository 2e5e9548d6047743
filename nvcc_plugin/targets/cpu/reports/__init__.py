"""Reads the CPU target's events into a profile or a trace."""
