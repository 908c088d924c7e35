"""Exact best responses and equilibria, in games that are small enough."""
