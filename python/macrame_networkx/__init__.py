"""Describes the backend to NetworkX.

Every `import networkx` runs this, so it stands outside `macrame`, which would bring in pyarrow.
"""

FUNCTIONS = (
    "all_pairs_dijkstra_path_length",
    "all_pairs_shortest_path_length",
    "ancestors",
    "astar_path",
    "astar_path_length",
    "asyn_lpa_communities",
    "average_clustering",
    "betweenness_centrality",
    "bidirectional_dijkstra",
    "bidirectional_shortest_path",
    "closeness_centrality",
    "clustering",
    "connected_components",
    "core_number",
    "descendants",
    "dijkstra_path",
    "dijkstra_path_length",
    "find_cycle",
    "has_path",
    "is_connected",
    "is_directed_acyclic_graph",
    "is_strongly_connected",
    "is_weakly_connected",
    "k_core",
    "leiden_communities",
    "louvain_communities",
    "minimum_spanning_tree",
    "modularity",
    "multi_source_dijkstra_path_length",
    "node_connected_component",
    "number_connected_components",
    "number_strongly_connected_components",
    "number_weakly_connected_components",
    "pagerank",
    "shortest_path",
    "shortest_path_length",
    "single_source_dijkstra_path_length",
    "single_source_shortest_path_length",
    "strongly_connected_components",
    "topological_sort",
    "triangles",
    "weakly_connected_components",
)


def backend_info() -> dict[str, object]:
    return {
        "backend_name": "macrame",
        "project": "macrame-graph",
        "package": "macrame",
        "short_summary": "Parallel graph algorithms on a Go core.",
        "functions": {name: {} for name in FUNCTIONS},
    }
