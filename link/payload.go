package link

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"macrame/bits"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// HeaderSize is the length of the header that starts a payload. Its numbers are
// little-endian:
//
//	offset  size
//	0       8     children
//	8       8     parents
//	16      8     linked children
//	24      1     form
//	25      1     bits for each child of the packed form; 0 for the monotone one
//	26      1     layout, 1
//	27      5     zeros
//
// docs/link-format.md describes the body that follows.
const HeaderSize = 32

const (
	formAt, widthAt, layoutAt = 24, 25, 26
	layout                    = 1
)

// Counts is what the header of a payload says.
type Counts struct {
	Children, Parents, Linked uint64
	Form                      Form
}

// ReadCounts reads the start of a payload, and needs no more than its header.
func ReadCounts(payload []byte) (Counts, error) {
	switch {
	case len(payload) < HeaderSize:
		return Counts{}, malformed("its %d bytes are fewer than the %d of a header", len(payload), HeaderSize)
	case Form(payload[formAt]) > Monotone:
		return Counts{}, malformed("form %d is not one that this release knows", payload[formAt])
	case payload[layoutAt] != layout:
		return Counts{}, malformed("layout %d is not one that this release knows", payload[layoutAt])
	}
	number := binary.LittleEndian.Uint64
	return Counts{number(payload), number(payload[8:]), number(payload[16:]), Form(payload[formAt])}, nil
}

func (c Counts) appendHeader(payload []byte) []byte {
	for _, count := range []uint64{c.Children, c.Parents, c.Linked} {
		payload = binary.LittleEndian.AppendUint64(payload, count)
	}
	return append(payload, byte(c.Form), byte(c.width()), layout, 0, 0, 0, 0, 0)
}

func (c Counts) width() int {
	if c.Form == Monotone {
		return 0
	}
	return widthFor(int(c.Parents))
}

func (c Counts) bodySize() int {
	if c.Form == Monotone {
		return monotonePayloadSize(int(c.Children + c.Parents))
	}
	return packedPayloadSize(int(c.Children), int(c.Parents))
}

// Counts returns what the header of the link's payload says.
func (l *Link) Counts() Counts {
	return Counts{uint64(l.children), uint64(l.parents), uint64(l.linked), l.Form()}
}

// BodySize returns the length of the link's payload, less the header.
func (l *Link) BodySize() int { return l.Counts().bodySize() }

// Payload returns the link in layout 1, the format of the rudb-graph crate.
func (l *Link) Payload(ctx context.Context) []byte {
	payload := mem.Raw[byte](mem.Of(ctx), HeaderSize+l.BodySize())[:0]
	return l.body.appendPayload(l.Counts().appendHeader(payload))
}

// FromPayload reads exactly one payload, which it does not keep. It accepts
// only bytes that agree with each other: everything that the format stores
// twice is worked out again and compared.
func FromPayload(ctx context.Context, payload []byte) (*Link, error) {
	counts, err := readHeader(payload)
	if err != nil {
		return nil, err
	}
	body := payload[HeaderSize:]
	if len(body) != counts.bodySize() {
		return nil, malformed("its body has %d bytes, but its header implies %d", len(body), counts.bodySize())
	}
	read := readPacked
	if counts.Form == Monotone {
		read = readMonotone
	}
	l, err := read(ctx, body, int(counts.Children), int(counts.Parents))
	if err != nil {
		return nil, err
	}
	return l.expectLinked(counts.Linked)
}

// readHeader is ReadCounts for a reader that goes on to rely on them.
func readHeader(payload []byte) (Counts, error) {
	counts, err := ReadCounts(payload)
	switch {
	case err != nil:
		return counts, err
	case max(counts.Children, counts.Parents) > uint64(MaxRows):
		return counts, malformed("it claims %d children and %d parents, and a link has at most %d of each", counts.Children, counts.Parents, MaxRows)
	case int(payload[widthAt]) != counts.width():
		return counts, malformed("its width is %d, but its form and parents imply %d", payload[widthAt], counts.width())
	case !bytes.HasPrefix(payload, counts.appendHeader(nil)):
		return counts, malformed("the reserved bytes of its header are not zero")
	}
	return counts, nil
}

func readMonotone(ctx context.Context, body []byte, children, parents int) (*Link, error) {
	wordBytes := 8 * par.Blocks(children+parents, 64)
	words := mem.Make[uint64](mem.Of(ctx), bits.WordsFor(children+parents))
	copy(mem.Bytes(words), body[:wordBytes])
	l, err := restoreMonotone(ctx, words, children, parents)
	if err == nil && !bytes.Equal(body[wordBytes:], l.body.(monotoneBody).appendRankCounts(nil)) {
		return nil, malformed("its rank counts are not those of its bits")
	}
	return l, err
}

func readPacked(ctx context.Context, body []byte, children, parents int) (*Link, error) {
	boundsBytes, width := payloadBoundsSize*par.Blocks(children, PartRows), widthFor(parents)
	if used := children * width % 8; used > 0 && body[len(body)-1]>>used != 0 {
		return nil, malformed("a bit is set past its last child")
	}
	rows := bits.NewPacked(ctx, children, width)
	copy(rows.Bytes(), body[boundsBytes:])
	l, err := restorePacked(ctx, rows, parents)
	if err == nil && !bytes.Equal(body[:boundsBytes], l.body.(packedBody).appendBounds(nil)) {
		return nil, malformed("its part bounds are not those of its rows")
	}
	return l, err
}

func (l *Link) expectLinked(claimed uint64) (*Link, error) {
	if claimed != uint64(l.linked) {
		return nil, malformed("it claims %d linked children, but has %d", claimed, l.linked)
	}
	return l, nil
}

func malformed(format string, args ...any) error {
	return fault.New(fault.Format, "this is not a valid link: "+format, args...)
}

// asMalformed blames stored data for a failed check. Cancellation passes through.
func asMalformed(err error) error {
	if failed, ok := errors.AsType[*fault.Error](err); ok {
		return malformed("%s", failed.Message)
	}
	return err
}
