"""The rules, compiled by Numba. Private: nothing here checks its input, so use `Game` or `Batch`."""
