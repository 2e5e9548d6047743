"""Reads preprocessed C++, for the CPU target's rewriter and for both targets' modules."""
