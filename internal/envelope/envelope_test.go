package envelope

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

var sample = Parts{
	Kind:       "sample",
	Version:    3,
	Sections:   [][]byte{[]byte("abc"), {}, bytes.Repeat([]byte{9}, 130)},
	Attachment: []byte("host"),
}

func TestAnEnvelopeCutOrFlippedAtAnyByteIsRefused(t *testing.T) {
	data, err := sample.Encode(t.Context())
	require.NoError(t, err)
	require.Len(t, data, sample.Size())
	decoded, err := Decode(t.Context(), data)
	require.NoError(t, err)
	require.Equal(t, sample, decoded)

	for at := range data {
		_, err := Decode(t.Context(), data[:at])
		require.ErrorIs(t, err, fault.Format)
		flipped := slices.Clone(data)
		flipped[at] ^= 0x10
		_, err = Decode(t.Context(), flipped)
		require.ErrorIs(t, err, fault.Format)
	}
}

func TestSavingOverAMappedFileDisturbsNoReader(t *testing.T) {
	arena := mem.NewArena()
	defer arena.Release()
	ctx, folder := mem.With(t.Context(), arena), t.TempDir()
	path := filepath.Join(folder, "saved")
	large := Parts{Kind: "large", Sections: [][]byte{bytes.Repeat([]byte{1}, 1<<20)}}
	require.NoError(t, large.Save(ctx, path))
	require.NoError(t, os.Chmod(path, 0o600))
	mapped, err := Load(ctx, path)
	require.NoError(t, err)

	require.NoError(t, sample.Save(ctx, path))
	require.Equal(t, large.Sections, mapped.Sections)
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	info, err := entries[0].Info()
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

// The fuzzer's bytes get a right checksum, so that it reaches what lies behind.
func FuzzDecode(f *testing.F) {
	data, _ := sample.Encode(f.Context())
	f.Add(data[:len(data)-checksumSize])
	f.Fuzz(func(t *testing.T, body []byte) {
		data := binary.LittleEndian.AppendUint64(slices.Clone(body), xxh3.Hash(body))
		parts, err := Decode(t.Context(), data)
		if err != nil {
			require.ErrorIs(t, err, fault.Format)
			return
		}
		require.Equal(t, len(data), parts.Size())
	})
}
