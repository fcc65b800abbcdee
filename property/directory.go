package property

import (
	"unicode/utf8"
	"unsafe"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

// directory turns ids into node numbers and back.
type directory struct {
	arena   *mem.Arena
	slots   slots
	lookup  table
	live    []bool  // by node
	isText  bool    // set anew by the first node of an empty graph
	numbers []int64 // by node, if ids are integers
	texts   blobs   // by node, if they are strings
	// misplaced counts the nodes whose id is not their number. While there is
	// none, as after loading the ids 0 to n-1, nothing needs looking up.
	misplaced int
}

func (d *directory) count() int { return d.lookup.count }

func (d *directory) has(node Node) bool { return int(node) < len(d.live) && d.live[node] }

// id returns a node's id, whose text is borrowed until the next change.
func (d *directory) id(node Node) ID {
	if d.isText {
		return Text(d.text(node))
	}
	return Int(d.numbers[node])
}

func (d *directory) text(node Node) string {
	text := d.texts.get(node)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func (d *directory) find(id ID) (Node, bool) {
	if d.misplaced == 0 {
		return Node(id.number), !id.isText && uint64(id.number) < uint64(len(d.live)) && d.live[id.number]
	}
	return d.findHashed(id, id.hash())
}

func (d *directory) findHashed(id ID, hash uint32) (Node, bool) {
	if id.isText != d.isText {
		return 0, false
	}
	for node, at, ok := d.lookup.candidate(hash, d.lookup.home(hash)); ok; node, at, ok = d.lookup.candidate(hash, at) {
		if id.isText && d.text(node) == id.text || !id.isText && d.numbers[node] == id.number {
			return node, true
		}
	}
	return 0, false
}

// findEnds finds the source and the target of an edge side by side, and starts
// loading their first runs.
func (d *directory) findEnds(ids [2]ID, planes []plane) (nodes [2]Node, found [2]bool) {
	if d.misplaced == 0 {
		for i, id := range ids {
			if nodes[i], found[i] = d.find(id); i < len(planes) {
				prefetch(planes[i].heads, int(nodes[i]))
			}
		}
		return nodes, found
	}
	hashes := [2]uint32{ids[0].hash(), ids[1].hash()}
	prefetch(d.lookup.cells, d.lookup.home(hashes[1]))
	for i := range planes {
		likely, _, _ := d.lookup.candidate(hashes[i], d.lookup.home(hashes[i]))
		prefetch(planes[i].heads, int(likely))
		if d.isText {
			prefetch(d.texts.places, int(likely))
		} else {
			prefetch(d.numbers, int(likely))
		}
	}
	for i, id := range ids {
		nodes[i], found[i] = d.findHashed(id, hashes[i])
	}
	return nodes, found
}

func (id ID) hash() uint32 {
	if id.isText {
		return hashText(id.text)
	}
	return hashNumber(uint64(id.number))
}

// checkKind refuses an id that no node here could have.
func (d *directory) checkKind(id ID) error {
	if d.count() > 0 && id.isText != d.isText {
		return mixedIDs(id)
	}
	return nil
}

func mixedIDs(id ID) error {
	this, others := "an integer", "strings"
	if id.isText {
		this, others = "a string", "integers"
	}
	return fault.New(fault.InvalidType, "the id %.60s is %s, but the graph's other ids are %s", id, this, others).With("node", id.Value())
}

// admit refuses an id that cannot become a node beside the pending new ones.
func (d *directory) admit(id ID, pending int) error {
	if d.count()+pending >= MaxNodes {
		return fault.New(fault.Limit, "a property graph holds at most %d nodes", MaxNodes)
	}
	if err := d.checkKind(id); err != nil {
		return err
	}
	return checkName("an id", id.text)
}

func checkName(what, name string) error {
	if len(name) > MaxName {
		return fault.New(fault.Limit, "%s of %d bytes passes the limit of %d", what, len(name), MaxName)
	}
	if !utf8.ValidString(name) {
		return fault.New(fault.InvalidValue, "%s must be valid UTF-8, unlike %.60q", what, name)
	}
	return nil
}

// reserve makes room for n ids of one kind, with the given bytes of text.
func (d *directory) reserve(n int, isText bool, textBytes int) {
	end := d.slots.endAfter(n)
	d.lookup.reserve(d.arena, n)
	extend(d.arena, &d.live, end)
	if isText {
		d.texts.reserve(end, textBytes+3*n)
	} else {
		extend(d.arena, &d.numbers, end)
	}
}

// add takes a new id, after admit and reserve.
func (d *directory) add(id ID) Node {
	node := d.slots.take()
	d.put(node, id)
	return node
}

func (d *directory) put(node Node, id ID) {
	if d.isText = id.isText; d.isText {
		d.texts.set(node, unsafe.Slice(unsafe.StringData(id.text), len(id.text)))
	} else {
		d.numbers[node] = id.number
	}
	d.live[node] = true
	d.lookup.insert(id.hash(), node)
	if id != Int(int64(node)) {
		d.misplaced++
	}
}

// erase forgets a node's id, but does not free its number.
func (d *directory) erase(node Node) {
	id := d.id(node)
	if d.lookup.remove(id.hash(), node); id != Int(int64(node)) {
		d.misplaced--
	}
	d.texts.set(node, nil)
	d.live[node] = false
}

func (d *directory) bytes() int {
	return 4*len(d.slots.free) + 8*len(d.lookup.cells) + len(d.live) + 8*len(d.numbers) + d.texts.bytes()
}
