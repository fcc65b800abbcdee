package subgraph

import (
	"context"
	"errors"
	"slices"

	"macrame/internal/envelope"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
	"macrame/link/keymap"
)

// Kind names a saved graph in its envelope.
const Kind = "Subgraph"

const version = 1

// The sections that every graph has. Those of the ids, the edge types, the
// node attributes and the edge attributes follow, in that order.
const (
	headerSection = iota // uint32: flags, then the number of sections in each of those four
	offsetsSection
	targetsSection
	edgeNumbersSection
	weightsSection
	typeCodesSection
	validFromSection
	validToSection
	rowsSection
	fixedSections
)

// The flags, which tell an absent column from an empty one.
const (
	undirectedFlag = 1 << iota
	weightsFlag
	timesFlag
	rowsFlag
	flagsEnd
)

// Parts returns the buffers that make up the graph, without its derived lists.
func (g *Graph) Parts() envelope.Parts {
	e := g.edges
	flags := oneIf(e.Undirected)*undirectedFlag | oneIf(e.Weights != nil)*weightsFlag | oneIf(e.ValidFrom != nil)*timesFlag | oneIf(e.Rows != nil)*rowsFlag
	ids := g.ids.Sections()
	var types [][]byte
	if e.Types != nil {
		types = e.Types.Sections()
	}
	header := []uint32{uint32(flags), uint32(len(ids)), uint32(len(types)), uint32(attributeSections * len(g.nodeAttributes)), uint32(attributeSections * len(e.Attributes))}
	sections := slices.Concat([][]byte{
		mem.Bytes(header), mem.Bytes(g.out.Offsets), mem.Bytes(g.out.Values), mem.Bytes(g.out.Rows),
		mem.Bytes(e.Weights), mem.Bytes(e.TypeCodes), mem.Bytes(e.ValidFrom), mem.Bytes(e.ValidTo), mem.Bytes(e.Rows),
	}, ids, types)
	for _, a := range slices.Concat(g.nodeAttributes, e.Attributes) {
		sections = a.appendSections(sections)
	}
	return envelope.Parts{Kind: Kind, Version: version, Sections: sections}
}

// Save writes the graph to path, replacing any old file atomically.
func (g *Graph) Save(ctx context.Context, path string) error { return g.Parts().Save(ctx, path) }

// Load returns the graph that Save wrote. Under an off-heap context it maps the file.
func Load(ctx context.Context, path string) (*Graph, error) {
	parts, err := envelope.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return FromParts(ctx, parts)
}

// FromParts is the inverse of Parts. It keeps the sections, once it has checked
// everything that the graph indexes with.
func FromParts(ctx context.Context, parts envelope.Parts) (*Graph, error) {
	flags, groups, err := readHeader(parts)
	if err != nil {
		return nil, err
	}
	sections := parts.Sections
	ids, err := keymap.DomainFromSections(ctx, groups[0])
	if err != nil {
		return nil, err
	}
	out := group.Runs{
		Offsets: mem.Cast[uint32](sections[offsetsSection]),
		Values:  present[uint32](sections[targetsSection], true),
		Rows:    present[uint32](sections[edgeNumbersSection], true),
	}
	if err := checkLists(ctx, out, ids.Len()); err != nil {
		return nil, err
	}
	edges := Edges{
		Undirected: flags&undirectedFlag != 0,
		Weights:    present[float64](sections[weightsSection], flags&weightsFlag != 0),
		TypeCodes:  present[uint32](sections[typeCodesSection], len(groups[1]) > 0),
		ValidFrom:  present[int64](sections[validFromSection], flags&timesFlag != 0),
		ValidTo:    present[int64](sections[validToSection], flags&timesFlag != 0),
		Rows:       present[uint32](sections[rowsSection], flags&rowsFlag != 0),
	}
	if len(groups[1]) > 0 {
		if edges.Types, err = keymap.DomainFromSections(ctx, groups[1]); err != nil {
			return nil, err
		}
	}
	nodeAttributes, err := attributesFromSections(groups[2], ids.Len())
	if err != nil {
		return nil, err
	}
	if edges.Attributes, err = attributesFromSections(groups[3], len(out.Values)); err != nil {
		return nil, err
	}
	g := assemble(ctx, ids, out, edges, nodeAttributes)
	if err := g.inspect(ctx); err != nil {
		if _, ours := errors.AsType[*fault.Error](err); ours {
			err = envelope.Damaged("%v", err)
		}
		return nil, err
	}
	return g, nil
}

func readHeader(parts envelope.Parts) (flags uint32, groups [4][][]byte, err error) {
	if err := parts.Expect(Kind, version, max(len(parts.Sections), fixedSections)); err != nil {
		return 0, groups, err
	}
	header, rest := mem.Cast[uint32](parts.Sections[headerSection]), parts.Sections[fixedSections:]
	if len(header) != 1+len(groups) || header[0] >= flagsEnd || header[3]%attributeSections != 0 || header[4]%attributeSections != 0 {
		return 0, groups, envelope.Damaged("the graph's header makes no sense")
	}
	for i, count := range header[1:] {
		if int(count) > len(rest) {
			return 0, groups, envelope.Damaged("the graph lacks sections")
		}
		groups[i], rest = rest[:count], rest[count:]
	}
	return header[0], groups, nil
}

// present views a section as a column that is nil only if it is absent.
func present[T any](section []byte, is bool) []T {
	if !is {
		return nil
	}
	if values := mem.Cast[T](section); values != nil {
		return values
	}
	return []T{}
}

// checkLists makes sure of what group.Pairs guarantees.
func checkLists(ctx context.Context, lists group.Runs, nodes int) error {
	edges := len(lists.Values)
	if checkSize(nodes, edges) != nil || len(lists.Offsets) != nodes+1 || len(lists.Rows) != edges ||
		lists.Offsets[0] != 0 || int(lists.Offsets[nodes]) != edges || !slices.IsSorted(lists.Offsets) {
		return envelope.Damaged("the graph's offsets do not match its nodes and edges")
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	// Each worker marks the edge numbers that it meets. If together they have
	// met every one, then none came twice.
	workers := min(par.Workers(ctx), 8)
	words := par.Blocks(edges, 64)
	met := mem.Make[uint64](scratch, workers*words)
	err := par.Try(par.WithWorkers(ctx, workers), nodes, nodeGrain, func(worker, lo, hi int) error {
		met := met[worker*words:][:words]
		for node := lo; node < hi; node++ {
			far, next := lists.Values[lists.Offsets[node]:lists.Offsets[node+1]], uint64(0)
			for i, edge := range edgesOf(lists, uint32(node)) {
				entry := uint64(far[i])<<32 | uint64(edge)
				if entry < next || int(far[i]) >= nodes || int(edge) >= edges {
					return envelope.Damaged("the edges of node %d are out of order or range", node)
				}
				next = entry + 1
				met[edge/64] |= 1 << (edge % 64)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for word := range words {
		all := ^uint64(0) << min(edges-64*word, 64)
		for worker := range workers {
			all |= met[worker*words+word]
		}
		if all != ^uint64(0) {
			return envelope.Damaged("an edge is listed twice")
		}
	}
	return nil
}
