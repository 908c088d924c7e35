"""The house bots, compiled. Private: players reach them by name.

A bot reads its own hand and the public fields of the table, never another hand or the stock.
"""
