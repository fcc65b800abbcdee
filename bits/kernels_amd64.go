//go:build !purego

package bits

import "golang.org/x/sys/cpu"

// accelerated chooses the assembly. ERMS tells the AMD processors on which PDEP
// takes three cycles from the older ones on which it takes hundreds.
var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && cpu.X86.HasERMS

// othersEachBMI2 is selectEach; its steps are those of Select.
//
//go:noescape
func othersEachBMI2(v *Vector, tree sampleTree, flip uint64, total uint32, ranks, out []uint32)

//go:noescape
func decodeWordAVX2(word uint64, base uint32, zeros *[256][8]uint32, out *[64]uint32) int

// testEachAVX2 fills out, which is not empty, from 64 positions a word.
//
//go:noescape
func testEachAVX2(words []uint64, positions []uint32, out []uint64)

// listOnesBMI2 writes four positions at a time whether or not they exist, which
// spares a sparse vector a mispredicted branch a word.
//
//go:noescape
func listOnesBMI2(words []uint64, first uint32, out []uint32) int

//go:noescape
func getEachBMI2(data []byte, size, width int, indexes, out []uint32)

// unpackAVX2 fills out, whose length is a positive multiple of 8.
//
//go:noescape
func unpackAVX2(data []byte, width int, layout *laneLayout, out []uint32)
