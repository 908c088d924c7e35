"""Errors and checks, files, seeds and array types. Nothing here knows Rummy."""
