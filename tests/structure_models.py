"""Random multigraphs, and their forms in the libraries that serve as oracles."""

import random
from dataclasses import dataclass

import igraph
import networkx as nx
import pyarrow as pa

import macrame as mc


@dataclass
class Multigraph:
    """Weighted edges on the nodes 0 to n - 1."""

    n: int
    edges: list[tuple[int, int, float]]
    directed: bool

    def macrame(self):
        types = {"source": pa.int64(), "target": pa.int64(), "weight": pa.float64()}
        columns = {
            name: pa.array([edge[i] for edge in self.edges], dtype)
            for i, (name, dtype) in enumerate(types.items())
        }
        nodes = {"id": pa.array(range(self.n), pa.int64())}
        return mc.from_edges(columns, nodes=nodes, node_id="id", directed=self.directed)

    def igraph(self, directed=None):
        return igraph.Graph(
            self.n,
            [edge[:2] for edge in self.edges],
            directed=self.directed if directed is None else directed,
            edge_attrs={"weight": [edge[2] for edge in self.edges]},
        )

    def networkx(self, kind):
        graph = kind()
        graph.add_nodes_from(range(self.n))
        graph.add_weighted_edges_from(self.edges)
        return graph

    def simple(self):
        graph = self.networkx(nx.Graph)
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        return graph


def multigraph(seed, n=None, edges=None):
    """Return a graph with groups, hubs, loops, parallel edges, zero weights and isolated nodes."""
    rng = random.Random(seed)
    n = n or rng.choice([2, 5, 12, 40, 120])
    used = max(1, n - n // 8)
    rows = []
    for _ in range(edges or rng.randint(1, 6 * n)):
        source, kind = int(used * rng.random() ** 2), rng.random()
        if kind < 0.15 and rows:
            source, target = rng.sample(rng.choice(rows)[:2], 2)
        elif kind < 0.2:
            target = source
        elif kind < 0.75:
            target = min(source - source % 10 + rng.randrange(10), used - 1)
        else:
            target = rng.randrange(used)
        rows.append((source, target, rng.choice([0.0, 0.1, 1.0, rng.uniform(0, 9)])))
    return Multigraph(n, rows, directed=seed % 2 == 0)
