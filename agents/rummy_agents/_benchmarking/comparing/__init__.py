"""Algorithms times seeds on one task."""
