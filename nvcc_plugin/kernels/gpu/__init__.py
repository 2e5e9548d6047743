"""Modules on a GPU."""
