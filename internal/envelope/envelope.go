// Package envelope is the one container for saved and pickled objects.
//
// An object is a list of flat buffers, its sections. All numbers are
// little-endian:
//
//	offset  size
//	0       8     "MACRAME\x00"
//	8       4     envelope version, 1
//	12      4     version of the kind's own layout
//	16      16    kind, ASCII, padded with zeros
//	32      8     number of sections, n; the last one is the attachment
//	40      8n    length of each section
//	              the sections, each starting on a multiple of 64, padded with zeros
//	end-8   8     XXH3-64 of everything before it
package envelope

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

const (
	magic        = "MACRAME\x00"
	version      = 1
	fixedBytes   = 40
	checksumSize = 8
	alignment    = 64
	// stride is how much is hashed or written between checks for cancellation.
	stride = 4 << 20
)

// Parts is an object taken apart. Its sections alias the object or the file.
type Parts struct {
	Kind     string // at most 16 bytes
	Version  uint32
	Sections [][]byte
	// Attachment is opaque to Go. Python keeps types and attribute tables there.
	Attachment []byte
}

func (p Parts) allSections() [][]byte {
	return append(slices.Clip(p.Sections), p.Attachment)
}

// Flat is an immutable object that is nothing but its parts. Parts must be
// cheap and copy nothing large: the C ABI calls it on every new object, so
// that a forked child can adopt the object without entering this runtime.
type Flat interface{ Parts() Parts }

// Expect checks the kind, the version and the number of sections.
func (p Parts) Expect(kind string, version uint32, sections int) error {
	switch {
	case p.Kind != kind:
		return fault.New(fault.Format, "this is a saved %q, not a %q", p.Kind, kind)
	case p.Version != version:
		return fault.New(fault.Format, "this %s has format version %d and this release reads version %d; upgrade macrame", kind, p.Version, version)
	case len(p.Sections) != sections:
		return Damaged("a %s has %d sections, not %d", kind, sections, len(p.Sections))
	}
	return nil
}

// Damaged returns the error for stored data that contradicts itself.
func Damaged(format string, args ...any) error {
	return fault.New(fault.Format, "the saved data is damaged: "+format, args...)
}

// Size returns how many bytes Write writes.
func (p Parts) Size() int {
	sections := p.allSections()
	size := padded(fixedBytes + 8*len(sections))
	for _, section := range sections {
		size += padded(len(section))
	}
	return size + checksumSize
}

// Write writes the envelope to w.
func (p Parts) Write(ctx context.Context, w io.Writer) error {
	sections := p.allSections()
	header := make([]byte, fixedBytes, fixedBytes+8*len(sections))
	copy(header, magic)
	binary.LittleEndian.PutUint32(header[8:], version)
	binary.LittleEndian.PutUint32(header[12:], p.Version)
	copy(header[16:32], p.Kind)
	binary.LittleEndian.PutUint64(header[32:], uint64(len(sections)))
	for _, section := range sections {
		header = binary.LittleEndian.AppendUint64(header, uint64(len(section)))
	}
	hash := xxh3.New()
	hashed := io.MultiWriter(w, hash)
	var zeros [alignment]byte
	for _, section := range append([][]byte{header}, sections...) {
		if err := writeInStrides(ctx, hashed, section); err != nil {
			return err
		}
		if _, err := hashed.Write(zeros[:padded(len(section))-len(section)]); err != nil {
			return err
		}
	}
	_, err := w.Write(binary.LittleEndian.AppendUint64(nil, hash.Sum64()))
	return err
}

// Encode returns the envelope as bytes in the context's arena.
func (p Parts) Encode(ctx context.Context) ([]byte, error) {
	buffer := bytes.NewBuffer(mem.Raw[byte](mem.Of(ctx), p.Size())[:0])
	err := p.Write(ctx, buffer)
	return buffer.Bytes(), err
}

// Decode checks data and returns its parts, which alias it. A checksum guards
// against accidents only, so the caller still validates what it indexes with.
func Decode(ctx context.Context, data []byte) (Parts, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return Parts{}, fault.New(fault.Format, "this is not something that macrame saved")
	}
	if len(data) < alignment+checksumSize {
		return Parts{}, Damaged("it ends after %d bytes", len(data))
	}
	if found := binary.LittleEndian.Uint32(data[8:]); found != version {
		return Parts{}, fault.New(fault.Format, "the data has envelope version %d and this release reads version %d; upgrade macrame", found, version)
	}
	body := data[:len(data)-checksumSize]
	hash := xxh3.New()
	if err := writeInStrides(ctx, hash, body); err != nil {
		return Parts{}, err
	}
	if hash.Sum64() != binary.LittleEndian.Uint64(data[len(body):]) {
		return Parts{}, Damaged("its checksum does not match")
	}
	sections, err := split(body)
	if err != nil {
		return Parts{}, err
	}
	last := len(sections) - 1
	return Parts{
		Kind:       string(bytes.TrimRight(body[16:32], "\x00")),
		Version:    binary.LittleEndian.Uint32(body[12:]),
		Sections:   sections[:last],
		Attachment: sections[last],
	}, nil
}

func split(body []byte) ([][]byte, error) {
	count := binary.LittleEndian.Uint64(body[32:])
	if count == 0 || count > uint64(len(body)-fixedBytes)/8 {
		return nil, Damaged("it claims %d sections", count)
	}
	sections := make([][]byte, count)
	at := padded(fixedBytes + 8*int(count))
	for i := range sections {
		size := binary.LittleEndian.Uint64(body[fixedBytes+8*i:])
		if at > len(body) || size > uint64(len(body)-at) {
			return nil, Damaged("section %d runs past the end", i)
		}
		sections[i] = body[at : at+int(size) : at+int(size)]
		at += padded(int(size))
	}
	if at != len(body) {
		return nil, Damaged("its sections do not add up to its size")
	}
	return sections, nil
}

func writeInStrides(ctx context.Context, w io.Writer, data []byte) error {
	for at := 0; at < len(data); at += stride {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := w.Write(data[at:min(at+stride, len(data))]); err != nil {
			return err
		}
	}
	return nil
}

func padded(size int) int { return (size + alignment - 1) &^ (alignment - 1) }
