"""Chaos testing: strike a running job with a fault, and compare its answer with the right one."""
