"""Turns, legal moves, scores, chance and seats for any game, compiled by Numba. It knows no cards.

Nothing here checks its input, so use `Game` or `Batch`.
"""
