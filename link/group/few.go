package group

// fewRows is how many rows and keys fit the nearest cache without buckets.
const fewRows = 2048

// fewPairs sorts rows by value and then by key, with no records in between. It
// reports false if a number is out of range.
func fewPairs(keys, values []uint32, groups int) (Runs, bool) {
	var byValue, valueStarts [fewRows + 1]uint16
	n := len(keys)
	whole := make([]uint32, 2*n+groups+2)
	// Counted two places on, each key's cursor ends as the offset of the next.
	runs, cursors := Runs{whole[2*n:][:groups+1], whole[:n:n], whole[n : 2*n : 2*n]}, whole[2*n+1:]
	for row, key := range keys {
		if int(max(key, values[row])) >= groups {
			return Runs{}, false
		}
		cursors[key+1]++
		valueStarts[values[row]+1]++
	}
	for i := range groups {
		cursors[i+1] += cursors[i]
		valueStarts[i+1] += valueStarts[i]
	}
	for row, value := range values {
		byValue[valueStarts[value]] = uint16(row)
		valueStarts[value]++
	}
	for _, row := range byValue[:n] {
		at := advance(cursors, uint64(keys[row]))
		runs.Values[at], runs.Rows[at] = values[row], uint32(row)
	}
	return runs, true
}
