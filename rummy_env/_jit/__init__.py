"""Numba and threads. Nothing here knows Rummy."""
