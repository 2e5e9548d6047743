"""Calls that are made in a child process: any on the CPU target, and those that a tool watches."""
