package algo_test

import (
	"context"
	"fmt"

	"macrame/subgraph"
	"macrame/subgraph/algo"
)

// twoTriangles returns the triangles 0-1-2 and 3-4-5, with an edge from 2 to 3.
func twoTriangles() *subgraph.Graph {
	var b subgraph.Builder[int64]
	for _, ends := range [][2]int64{{0, 1}, {1, 2}, {2, 0}, {2, 3}, {3, 4}, {4, 5}, {5, 3}} {
		b.InsertNode(ends[0], subgraph.NodeData{})
		b.AddEdge(ends[0], ends[1], subgraph.EdgeData{Weight: 1})
	}
	g, _ := b.Build(context.Background())
	return g
}

func ExampleLouvain() {
	ctx, g := context.Background(), twoTriangles()
	found, _ := algo.Louvain(ctx, g, algo.CommunityOptions{Resolution: 1})
	score, _ := algo.Modularity(ctx, g, found.Labels, 1, subgraph.Weighting{})
	fmt.Printf("%v %.3f\n", found.Labels, score)
	// Output: [0 0 0 1 1 1] 0.357
}

func ExamplePageRank() {
	ctx := context.Background()
	ranks, _ := algo.PageRank(ctx, twoTriangles(), algo.DefaultPageRank())
	fmt.Println(algo.Top(ctx, ranks, 3))
	// Output: [3 4 5] <nil>
}

func ExampleClustering() {
	shares, _ := algo.Clustering(context.Background(), twoTriangles(), false)
	fmt.Printf("%.2f\n", shares)
	// Output: [1.00 1.00 0.33 0.33 1.00 1.00]
}

func ExampleCloseness() {
	scores, _ := algo.Closeness(context.Background(), twoTriangles(), subgraph.Unweighted)
	fmt.Printf("%.2f\n", scores)
	// Output: [0.27 0.27 0.27 0.56 0.42 0.33]
}
