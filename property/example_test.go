package property_test

import (
	"context"
	"fmt"

	"github.com/tinylib/msgp/msgp"

	"macrame/property"
	"macrame/property/document"
)

func Example() {
	ctx := context.Background()
	g := property.New(ctx, property.Options{})
	since, _ := msgp.AppendMapStrIntf(nil, map[string]any{"since": 1833})
	_, _ = g.Link(property.Text("ada"), property.Text("charles"), "KNOWS", since)
	_, _ = g.Link(property.Text("ada"), property.Text("notes"), "WROTE", nil)

	ada, _ := g.Find(property.Text("ada"))
	out, _ := g.Walk(property.Out)
	knows := out.Only("KNOWS")
	for _, node := range knows.Neighbors(ada, new([]property.Node)) {
		fmt.Println(g.ID(node))
	}

	query, _ := property.Equal("since", document.IntValue(1833))
	fmt.Println(g.FindEdges(ctx, query))
	// Output:
	// "charles"
	// [0] <nil>
}
