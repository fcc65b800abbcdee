package property

import (
	"cmp"
	"context"

	"macrame/internal/envelope"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/property/internal/record"
)

// Kind names a saved property graph.
const Kind = "PropertyGraph"

const layoutVersion = 1

// The sections of a saved graph. They hold its contents and not its runs, hash
// tables or indexes, which loading builds anew and so need not trust. Records
// come one for each number; missing ones at the end are empty.
const (
	flagsSection       = iota // one byte
	nodeIDsSection            // an int64 or a record for each node number, free ones too
	freeNodesSection          // uint32; the last is reused first
	nodeDocsSection           // records
	nodeIndexesSection        // records: the paths
	labelsSection             // records; number 0 and unused numbers are empty
	edgesSection              // edgeRecord for each slot: uint32 source, uint16 label, uint16 generation
	targetsSection            // uint32 for each slot
	freeEdgesSection          // uint32; the last is reused first
	edgeDocsSection           // records
	edgeIndexesSection        // records: the paths
	sectionCount
)

const (
	outOnlyFlag = 1 << iota
	textIDsFlag
)

// Save writes the graph to a file, replacing any old one atomically.
func (g *Graph) Save(ctx context.Context, path string) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	parts, err := g.CopyParts(mem.With(ctx, scratch))
	if err != nil {
		return err
	}
	return parts.Save(ctx, path)
}

// CopyParts returns the saved form of one state of the graph, in the context's arena.
func (s *Shared) CopyParts(ctx context.Context) (envelope.Parts, error) {
	g, err := s.Acquire(ctx, Read)
	if err != nil {
		return envelope.Parts{}, err
	}
	defer s.Release(Read)
	return g.CopyParts(ctx)
}

// CopyParts returns the saved form of the graph, in the context's arena.
func (g *Graph) CopyParts(ctx context.Context) (envelope.Parts, error) {
	arena, sections, flags := mem.Of(ctx), make([][]byte, sectionCount), byte(0)
	if !g.Incoming() {
		flags |= outOnlyFlag
	}
	if g.TextIDs() {
		flags |= textIDsFlag
		sections[nodeIDsSection] = g.nodes.texts.pack(ctx, g.nodes.slots.end)
	} else {
		numbers := mem.Make[int64](arena, g.nodes.slots.end)
		for node := range numbers {
			if g.nodes.live[node] {
				numbers[node] = g.nodes.numbers[node]
			}
		}
		sections[nodeIDsSection] = mem.Bytes(numbers)
	}
	targets, err := g.targets(ctx)
	sections[flagsSection] = []byte{flags}
	sections[freeNodesSection] = mem.Bytes(mem.Clone(arena, g.nodes.slots.free))
	sections[nodeDocsSection] = g.nodeDocs.packUsed(ctx)
	sections[nodeIndexesSection] = packTexts(g.Indexes(Nodes))
	sections[labelsSection] = packTexts(g.labels.names)
	sections[edgesSection] = mem.Bytes(mem.Clone(arena, g.edges[:g.edgeSlots.end]))
	sections[targetsSection] = mem.Bytes(targets)
	sections[freeEdgesSection] = mem.Bytes(mem.Clone(arena, g.edgeSlots.free))
	sections[edgeDocsSection] = g.edgeDocs.packUsed(ctx)
	sections[edgeIndexesSection] = packTexts(g.Indexes(Edges))
	return envelope.Parts{Kind: Kind, Version: layoutVersion, Sections: sections}, cmp.Or(err, ctx.Err())
}

// pack returns a record for each slot below end, unless the context ends.
func (b *blobs) pack(ctx context.Context, end int) []byte {
	packed := mem.Raw[byte](mem.Of(ctx), b.live()+end)[:0]
	_ = par.Serial(ctx, end, grain/8, func(lo, hi int) {
		for slot := lo; slot < hi; slot++ {
			packed = record.Append(packed, b.get(uint32(slot)))
		}
	})
	return packed
}

// packUsed is pack up to the last slot that has any bytes.
func (b *blobs) packUsed(ctx context.Context) []byte {
	end := len(b.places)
	for end > 0 && b.places[end-1] == (place{}) {
		end--
	}
	return b.pack(ctx, end)
}

func packTexts(texts []string) (packed []byte) {
	for _, text := range texts {
		packed = record.Append(packed, []byte(text))
	}
	return packed
}
