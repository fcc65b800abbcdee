//go:build !amd64 || purego

package bits

// accelerated stays false, since this build has no assembly.
var accelerated bool

const noAssembly = "bits: there is no assembly for this processor"

func othersEachBMI2(*Vector, sampleTree, uint64, uint32, []uint32, []uint32) { panic(noAssembly) }
func decodeWordAVX2(uint64, uint32, *[256][8]uint32, *[64]uint32) int        { panic(noAssembly) }
func testEachAVX2([]uint64, []uint32, []uint64)                              { panic(noAssembly) }
func listOnesBMI2([]uint64, uint32, []uint32) int                            { panic(noAssembly) }
func getEachBMI2([]byte, int, int, []uint32, []uint32)                       { panic(noAssembly) }
func unpackAVX2([]byte, int, *laneLayout, []uint32)                          { panic(noAssembly) }
