package main

// #include "glue.h"
import "C"

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"macrame/capi/ops"
	"macrame/internal/envelope"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

// newHandle returns a ticket for object; release frees the object's memory.
func newHandle(object any, release func()) *C.ticket {
	c := &claim{object: object, release: release}
	flat, ok := object.(envelope.Flat)
	if !ok {
		t, _ := issue(c, 0)
		return t
	}
	parts := flat.Parts()
	t, words := issue(c, 2*(1+len(parts.Sections)))
	t.version = C.uint32_t(parts.Version)
	for i, data := range append([][]byte{[]byte(parts.Kind)}, parts.Sections...) {
		words[2*i], words[2*i+1] = c.pin(data), uintptr(len(data))
	}
	return t
}

func objectOf(t *C.ticket) any {
	if t == nil {
		panic(fault.New(fault.Closed, "the handle is null"))
	}
	if !isOurs(t) {
		adopt(t)
	}
	return claimOf(t).object
}

func queueOf(t *C.ticket) *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(&t.queue)) }

func isOurs(t *C.ticket) bool {
	return atomic.LoadPointer(queueOf(t)) == unsafe.Pointer(&C.glue_released)
}

var adopting sync.Mutex

// adopt takes over a ticket that was issued before a fork. The runtime that
// issued it is dead in this process and frees nothing, so its buffers stay
// valid for good and the object is rebuilt right on top of them.
func adopt(t *C.ticket) {
	adopting.Lock()
	defer adopting.Unlock()
	if isOurs(t) {
		return
	}
	if t.count == 0 {
		panic(fault.New(fault.Closed, "this object belongs to the parent process and cannot be used after a fork; open, load or unpickle it in the child"))
	}
	type span struct {
		start *byte
		size  int
	}
	var sections [][]byte
	for _, s := range unsafe.Slice((*span)(unsafe.Pointer(t.words)), t.count/2) {
		sections = append(sections, unsafe.Slice(s.start, s.size))
	}
	arena := mem.NewArena()
	parts := envelope.Parts{Kind: string(sections[0]), Version: uint32(t.version), Sections: sections[1:]}
	object, err := ops.Restore(mem.With(context.Background(), arena), parts)
	if err != nil {
		arena.Release()
		panic(ops.AsFault(err))
	}
	// The old words stay in the ticket, so that a grandchild can adopt it too.
	t.claim = (&claim{object: object, release: arena.Release}).register()
	atomic.StorePointer(queueOf(t), unsafe.Pointer(&C.glue_released))
}
