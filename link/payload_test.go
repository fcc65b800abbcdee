package link

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/envelope"
	"macrame/internal/fault"
)

// fixtures are the rows from which the rudb-graph 0.6.0 crate built and wrote
// each testdata/*.link.
var fixtures = map[string]model{
	"monotone-small":       {[]uint32{0, 0, 0, 2, 2}, 3, Monotone},
	"packed-small":         {[]uint32{4, 1, 4, 0, 2}, 5, Packed},
	"no-children":          {nil, 10, Monotone},
	"no-parents":           {[]uint32{NoParent, NoParent}, 0, Packed},
	"empty":                {nil, 0, Packed},
	"monotone-superblocks": {generate(7000, func(i int) uint32 { return uint32(i * i / 16000) }), 3100, Monotone},
	"monotone-exact":       {generate(3072, func(i int) uint32 { return uint32(i / 3) }), 1024, Monotone},
	"packed-wide":          {[]uint32{NoParent - 2, NoParent, 0}, MaxRows - 1, Packed},
	"packed-parts": {generate(2500, func(i int) uint32 {
		if i/PartRows == 1 || i%13 == 0 {
			return NoParent
		}
		return uint32(i * 37 % 500)
	}), 512, Packed},
}

func fixture(t testing.TB, name string) []byte {
	payload, err := os.ReadFile("testdata/" + name + ".link")
	require.NoError(t, err)
	return payload
}

func TestPayloadsAreThoseOfTheCrate(t *testing.T) {
	for name, m := range fixtures {
		t.Run(name, func(t *testing.T) {
			payload, built := fixture(t, name), m.build(t, background)
			require.Equal(t, payload, built.Payload(background))
			require.Equal(t, len(payload)-HeaderSize, built.BodySize())
			counts, err := ReadCounts(payload[:HeaderSize])
			require.NoError(t, err)
			require.Equal(t, built.Counts(), counts)
			read, err := FromPayload(background, payload)
			require.NoError(t, err)
			m.checkForward(t, background, read)
			m.checkParts(t, read)
			m.checkBackward(t, background, read)
		})
	}
}

func TestEachRefusalNamesItsCause(t *testing.T) {
	for _, damage := range []struct {
		fixture string
		at      int
		value   byte
		cause   string
	}{
		{"packed-small", 24, 9, "form 9"},
		{"packed-small", 26, 2, "layout 2"},
		{"packed-small", 25, 7, "width is 7"},
		{"monotone-small", 25, 2, "width is 2"},
		{"packed-small", 31, 1, "reserved"},
		{"packed-small", 7, 0x80, "at most"},
		{"monotone-small", 12, 1, "at most"},
		{"packed-small", 3, 0xff, "header implies"},
		{"packed-small", 16, 4, "claims 4 linked"},
		{"monotone-small", 16, 4, "claims 4 linked"},
		{"packed-small", 40, 3, "part bounds"},
		{"packed-small", 48, 0x0d, "points at parent 5"},
		{"packed-small", 49, 0xa1, "past its last child"},
		{"monotone-small", 32, 0x63, "bits for 4"},
		{"monotone-small", 32, 0xc7, "end with the last parent"},
		{"monotone-small", 33, 1, "past the end"},
		{"monotone-small", 40, 1, "rank counts"},
		{"monotone-small", 44, 1, "rank counts"},
	} {
		payload := fixture(t, damage.fixture)
		payload[damage.at] = damage.value
		_, err := FromPayload(background, payload)
		require.ErrorIs(t, err, fault.Format, damage.cause)
		require.ErrorContains(t, err, damage.cause)
	}
}

func TestAPayloadOfAnotherLengthIsRefused(t *testing.T) {
	for name := range fixtures {
		payload := fixture(t, name)
		for cut := range payload {
			_, err := FromPayload(background, payload[:cut])
			require.ErrorIs(t, err, fault.Format)
			_, err = ReadCounts(payload[:cut])
			require.Equal(t, cut < HeaderSize, err != nil)
		}
		_, err := FromPayload(background, append(payload, 0))
		require.ErrorIs(t, err, fault.Format)
	}
}

// checkCoherent checks a link against the rows that it says it has.
func checkCoherent(t *testing.T, l *Link) {
	rows, err := l.Rows(background)
	require.NoError(t, err)
	require.NoError(t, checkParents(rows, 0, l.Parents()))
	m := model{rows, l.Parents(), l.Form()}
	m.checkForward(t, background, l)
	m.checkParts(t, l)
	m.checkBackward(t, background, l)
}

func FuzzFromPayload(f *testing.F) {
	for name := range fixtures {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		l, err := FromPayload(background, payload)
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		require.Equal(t, payload, l.Payload(background))
		checkCoherent(t, l)
	})
}

func FuzzFromParts(f *testing.F) {
	for _, m := range fixtures {
		sections := m.build(f, background).Parts().Sections
		f.Add(sections[0], sections[1])
	}
	f.Fuzz(func(t *testing.T, header, buffer []byte) {
		sections := [][]byte{header, slices.Clone(buffer)} // aligned, as in an envelope
		l, err := FromParts(background, envelope.Parts{Kind: StoredKind, Version: storedVersion, Sections: sections})
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		checkCoherent(t, l)
	})
}
