"""NVIDIA's tools: ncu, nsys and compute-sanitizer."""
