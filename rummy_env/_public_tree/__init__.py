"""A small game of basic Rummy written out whole, for exact best responses and equilibria."""

import functools

from rummy_env._public_tree.asking import reach_of
from rummy_env._public_tree.building import Builder
from rummy_env._public_tree.limits import require_small
from rummy_env._public_tree.policy import TreePolicy
from rummy_env._public_tree.tree import Decisions, PublicTree, Values
from rummy_env.rules import BaseRules

__all__ = ["Decisions", "PublicTree", "TreePolicy", "Values", "public_tree", "reach_of"]


@functools.lru_cache(maxsize=1)
def public_tree(rules: BaseRules) -> PublicTree:
    """The latest tree is kept, so that further players are judged without building it again."""
    require_small(rules)
    builder = Builder(rules)
    while len(builder.tables):
        builder.descend()
    return builder.tree()
