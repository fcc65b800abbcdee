package link

import (
	"context"
	"encoding/binary"

	"macrame/bits"
	"macrame/internal/envelope"
	"macrame/internal/mem"
)

// StoredKind names a link in an envelope.
const StoredKind = "Link"

const storedVersion = 1

// Parts takes the link apart into two sections: the payload's header followed
// by the count of null keys, and the bits or packed rows. Directories and
// bounds are left out, since checking them costs as much as making them.
func (l *Link) Parts() envelope.Parts {
	header := binary.LittleEndian.AppendUint64(l.Counts().appendHeader(nil), uint64(l.nullKeys))
	return envelope.Parts{Kind: StoredKind, Version: storedVersion, Sections: [][]byte{header, l.body.buffer()}}
}

// FromParts is the inverse of Parts. It checks the sections, and keeps them.
func FromParts(ctx context.Context, parts envelope.Parts) (*Link, error) {
	if err := parts.Expect(StoredKind, storedVersion, 2); err != nil {
		return nil, err
	}
	header := parts.Sections[0]
	if len(header) != HeaderSize+8 {
		return nil, malformed("its header has %d bytes", len(header))
	}
	counts, err := readHeader(header)
	if err != nil {
		return nil, err
	}
	l, err := restoreBody(ctx, counts, parts.Sections[1])
	if err != nil {
		return nil, err
	}
	l.nullKeys = int(binary.LittleEndian.Uint64(header[HeaderSize:]))
	if l.nullKeys < unknownNullKeys || l.nullKeys > l.children-l.linked {
		return nil, malformed("it claims %d null keys among %d orphans", l.nullKeys, l.children-l.linked)
	}
	return l.expectLinked(counts.Linked)
}

func restoreBody(ctx context.Context, counts Counts, buffer []byte) (*Link, error) {
	children, parents := int(counts.Children), int(counts.Parents)
	if counts.Form == Monotone {
		return restoreMonotone(ctx, mem.Cast[uint64](buffer), children, parents)
	}
	rows, err := bits.PackedOver(buffer, children, counts.width())
	if err != nil {
		return nil, asMalformed(err)
	}
	return restorePacked(ctx, rows, parents)
}

// Save writes a versioned, checksummed file, replacing any old one atomically.
func (l *Link) Save(ctx context.Context, path string) error { return l.Parts().Save(ctx, path) }

// Load opens a file that Save wrote.
func Load(ctx context.Context, path string) (*Link, error) {
	parts, err := envelope.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return FromParts(ctx, parts)
}
