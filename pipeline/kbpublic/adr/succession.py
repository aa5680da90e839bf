"""Following supersessions to the records in force, in one pass and safe on cycles."""

from collections.abc import Iterator, Mapping, Sequence

Successors = Mapping[str, Sequence[str]]


def components(successors: Successors) -> Iterator[list[str]]:
    """Tarjan's strongly connected components, each after those it leads to. No recursion."""
    order: dict[str, int] = {}
    low: dict[str, int] = {}
    open_nodes: list[str] = []
    for start in successors:
        walk = [] if start in order else [(start, iter(successors[start]), 0)]
        while walk:
            node, rest, height = walk[-1]
            if node not in order:
                order[node] = low[node] = len(order)
                open_nodes.append(node)
            for following in rest:
                if following not in order:
                    walk.append((following, iter(successors.get(following, ())), len(open_nodes)))
                    break
                if following in low:
                    low[node] = min(low[node], order[following])
            else:
                walk.pop()
                if low[node] == order[node]:
                    component = open_nodes[height:]
                    del open_nodes[height:]
                    for member in component:
                        del low[member]
                    yield component
                else:
                    low[walk[-1][0]] = min(low[walk[-1][0]], low[node])


def chain_ends(successors: Successors) -> dict[str, tuple[str, ...]]:
    """Where each record's chains end. A record without successors is its own end."""
    ends: dict[str, tuple[str, ...]] = {}
    for component in components(successors):
        following = [each for node in component for each in successors.get(node, ())]
        reached = dict.fromkeys(end for each in following for end in ends.get(each, ()))
        ends |= dict.fromkeys(component, tuple(reached if following else component))
    return ends
