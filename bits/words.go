package bits

import "math/bits"

// Count returns how many bits of words are set.
func Count(words []uint64) (ones int) {
	for _, word := range words {
		ones += bits.OnesCount64(word)
	}
	return ones
}

// ListOnes returns first plus the position of each set bit of words, ascending.
// They are written to buffer, which must have room for every bit, set or not.
func ListOnes(words []uint64, first uint32, buffer []uint32) []uint32 {
	buffer = buffer[:64*len(words)]
	if accelerated {
		return buffer[:listOnesBMI2(words, first, buffer)]
	}
	positions := buffer[:0]
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			positions = append(positions, first+uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return positions
}
