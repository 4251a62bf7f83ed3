"""Ordering within a Dask graph.

`dask.graph_manipulation.bind` is meant for this, but breaks graphs that were sliced or rechunked.
"""

from collections.abc import Sequence
from typing import Any

from dask._task_spec import convert_legacy_graph
from dask.array.core import Array
from dask.base import tokenize
from dask.core import flatten
from dask.graph_manipulation import checkpoint
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, Task, TaskRef


def as_graph_array(array: Any) -> Any:
    """Under `array.query-planning` an array is an expression, which lacks what tiles need."""
    if isinstance(array, Array):
        return array
    lowered = array.optimize()
    return Array(dict(lowered.__dask_graph__()), lowered.name, lowered.chunks, meta=lowered._meta)


def in_manner_of(given: Any, array: Any) -> Any:
    """`array` as an expression again, if `given` is one."""
    if isinstance(given, Array):
        return array
    rebuild, _ = given.__dask_postpersist__()
    keys = list(flatten(array.__dask_keys__()))
    return rebuild(dict(array.dask), array._meta, array.chunks, keys, array.name)


def _first(value: Any, _awaited: None) -> Any:
    return value


def computed_again_after(array: Any, parents: Sequence[Any]) -> Any:
    """The same array, whose chunks are computed anew once `parents` are done.

    Otherwise the chunks that the parents read would all be held until they are used again.
    """
    gate = checkpoint(*parents)
    prefix = f"again-{tokenize(array, gate)}-"
    nodes = convert_legacy_graph(dict(array.dask))
    renamed = {
        key: (prefix + key[0], *key[1:]) if isinstance(key, tuple) else f"{prefix}{key}"
        for key, node in nodes.items()
        if not isinstance(node, DataNode)
    }
    if (array.name, *[0] * array.ndim) not in renamed:
        return array  # Its chunks are in memory already.
    layer = {}
    for key, new_key in renamed.items():
        node = nodes[key].substitute(renamed, key=new_key)
        starts = not any(needed in renamed for needed in nodes[key].dependencies)
        layer[new_key] = Task(new_key, _first, node, TaskRef(gate.key)) if starts else node
    graph = HighLevelGraph.from_collections(prefix + array.name, layer, [array, gate])
    return Array(graph, prefix + array.name, array.chunks, meta=array)
