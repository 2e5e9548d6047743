"""Modules on the CPU target."""
