"""Algorithms on a directed graph, given as each node's list of the nodes that it points to."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

Graph = list[list[int]]


def reverse(graph: Graph) -> Graph:
    reversed_graph: Graph = [[] for _ in graph]
    for node, targets in enumerate(graph):
        for target in targets:
            reversed_graph[target].append(node)
    return reversed_graph


def finishing_order(graph: Graph, starts: Iterable[int]) -> list[int]:
    """Depth first, each node after all that it points to, except along a cycle."""
    seen, order = set(), []
    for start in starts:
        if start in seen:
            continue
        seen.add(start)
        stack = [(start, iter(graph[start]))]
        while stack:
            node, targets = stack[-1]
            target = next((target for target in targets if target not in seen), None)
            if target is None:
                order.append(node)
                stack.pop()
            else:
                seen.add(target)
                stack.append((target, iter(graph[target])))
    return order


def spread(graph: Graph, bits: list[int]) -> list[int]:
    """For each node, its own bits and those of every node with a path to it. Linear in edges."""
    incoming = reverse(graph)
    reached = list(bits)
    settled = [False] * len(graph)
    # Kosaraju's order yields each cycle whole, after everything that points into it.
    for start in reversed(finishing_order(graph, range(len(graph)))):
        if settled[start]:
            continue
        settled[start] = True
        cycle, union = [start], 0
        for node in cycle:
            union |= bits[node]
            for source in incoming[node]:
                union |= reached[source]
                if not settled[source]:
                    settled[source] = True
                    cycle.append(source)
        for node in cycle:
            reached[node] = union
    return reached


def centrality(graph: Graph, weights: list[float], rounds: int = 12) -> list[float]:
    """PageRank: how much of the reader's attention flows to each node, from `weights`."""
    incoming = reverse(graph)
    rank = weights
    for _ in range(rounds):
        share = [0.7 * value / (len(out) or 1) for value, out in zip(rank, graph, strict=True)]
        rank = [w + sum(map(share.__getitem__, i)) for w, i in zip(weights, incoming, strict=True)]
    return rank


def distances(graph: Graph, starts: Iterable[int]) -> dict[int, int]:
    found = dict.fromkeys(starts, 0)
    queue = deque(found)
    while queue:
        node = queue.popleft()
        for target in graph[node]:
            if target not in found:
                found[target] = found[node] + 1
                queue.append(target)
    return found
