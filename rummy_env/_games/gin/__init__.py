"""Gin Rummy, with Oklahoma and Hollywood."""
