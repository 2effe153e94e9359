"""Computes a Dask array a second time, so that its chunks need not stay in memory in between.

`dask.graph_manipulation.bind` is meant for this, but does not rename the dependencies of a `Task`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import dask.array as da
from dask.core import flatten, get, get_dependencies, ishashable, istask
from dask.task_spec import Alias, DataNode, GraphNode, List, Task, TaskRef

from gridreach.dask._input import Key

Graph: TypeAlias = dict[Key, GraphNode]


def clone_tasks(array: da.Array, after: Key, suffix: str) -> tuple[Graph, dict[Key, Key]]:
    """Copy the tasks that compute an array, to run once the task `after` is done.

    Returns the copies, and the new key of each task that has one.
    """
    source = dict(array.__dask_graph__())
    graph = {key: to_graph_node(key, source) for key in source}
    new_keys: dict[Key, Key] = {}
    pending = list(flatten(array.__dask_keys__()))
    while pending:
        key = pending.pop()
        if key not in new_keys and is_repeatable(key, graph):
            name, *index = key if isinstance(key, tuple) else (key,)
            new_keys[key] = (f"{name}-{suffix}", *index) if index else f"{name}-{suffix}"
            pending.extend(graph[key].dependencies)

    copies: Graph = {}
    for key, new_key in new_keys.items():
        task = graph[key]
        if any(dependency in new_keys for dependency in task.dependencies):
            copies[new_key] = task.substitute(new_keys, key=new_key)
        else:
            copies[new_key] = Task(new_key, return_first, task, TaskRef(after))
    return copies, new_keys


def to_graph_node(key: Key, graph: Mapping[Key, Any]) -> GraphNode:
    """Return an entry of a graph as a node. Dask also accepts tuples, keys and plain data."""
    entry = graph[key]
    if isinstance(entry, GraphNode):
        return entry
    if istask(entry) or type(entry) is list:
        keys = list(get_dependencies(graph, key))
        arguments = DataNode(None, entry), DataNode(None, keys), List(*map(TaskRef, keys))
        return Task(key, run_tuple_task, *arguments)
    return Alias(key, entry) if ishashable(entry) and entry in graph else DataNode(key, entry)


def run_tuple_task(task: Any, keys: Sequence[Key], values: Sequence[Any]) -> Any:
    """Run a task in Dask's tuple notation, given the values of the keys that it names."""
    return get({"gridreach-result": task}, "gridreach-result", dict(zip(keys, values, strict=True)))


def is_repeatable(key: Key, graph: Graph) -> bool:
    """Data that is already in memory is not, and neither is the output of a peer-to-peer rechunk.

    That is the only kind of task that depends on a subclass of Task, and it can run only once.
    """
    task = graph.get(key)
    if isinstance(task, Alias):
        return is_repeatable(task.target, graph)
    if not isinstance(task, Task):
        return False
    dependencies = (graph.get(other) for other in task.dependencies)
    return all(type(it) in (Task, List) for it in dependencies if isinstance(it, Task))


def return_first(result: Any, _dependency: object) -> Any:
    """Return `result`. The second argument only orders the tasks."""
    return result
