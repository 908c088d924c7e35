"""Learned players without torch: their inputs, their networks and their files."""
