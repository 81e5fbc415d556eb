"""Kernels: loops that Numba compiles once, and that later processes load without it."""
