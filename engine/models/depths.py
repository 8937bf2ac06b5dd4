"""Reading shallower trees off the nodes of a fitted scikit-learn tree."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.task import Floats, Task


def at_depths(estimator: Any, query: Floats, depths: Sequence[int | None]) -> Floats:
    """What the tree predicts when it is cut at each depth, shaped (depths, query, outputs)."""
    tree = estimator.tree_
    splits = np.flatnonzero(tree.children_left >= 0)
    parents, levels = np.zeros(tree.node_count, np.intp), tree.compute_node_depths() - 1
    parents[tree.children_left[splits]] = parents[tree.children_right[splits]] = splits
    wanted = np.array([min(depth or tree.max_depth, tree.max_depth) for depth in depths])
    nodes = tree.apply(np.ascontiguousarray(query, dtype=np.float32))
    reached = np.empty((len(depths), len(query)), np.intp)
    for level in range(tree.max_depth, wanted.min() - 1, -1):
        nodes = np.where(levels > level, parents, np.arange(len(parents))).take(nodes)
        reached[wanted == level] = nodes
    return tree.value[:, 0].take(reached, axis=0)


def grown_depths(depths: Sequence[int | None], task: Task) -> dict[int | None, list[int | None]]:
    """The depths to grow, each with those that are read off it.

    A cut tree has the same distribution as a shallower one, but other random draws. So on a table, where a
    model must score the same in every lab whatever is swept beside it, each depth is grown.
    """
    distinct = list(dict.fromkeys(depths))
    if task.origin == "table":
        return {depth: [depth] for depth in distinct}
    return {None if None in depths else max(filter(None, depths)): distinct}
