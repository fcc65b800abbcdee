package main

// #include "glue.h"
import "C"

import (
	"io"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	sweepInterval = 250 * time.Millisecond
	// A heap this large is worth a collection of its own once an object is dropped.
	largeHeap     = 64 << 20
	shrinkSpacing = 3 * time.Second
)

// claim is what a ticket keeps alive.
type claim struct {
	object  any
	pinner  runtime.Pinner
	release func()
}

var (
	claims        sync.Map // keeps each claim, and so its pinner, reachable
	outstanding   atomic.Int64
	sweeping      atomic.Bool
	objectDropped atomic.Bool
)

// issue returns a ticket for c and its words, which the caller fills.
func issue(c *claim, words int) (*C.ticket, []uintptr) {
	t := C.glue_new_ticket(C.int64_t(words))
	if t == nil {
		c.release()
		panic(errNoMemory())
	}
	t.claim = c.register()
	return t, wordsOf(t)
}

// register returns a pointer to c that a ticket may keep until it is collected.
// Pointing straight at the claim spares every call a lookup.
func (c *claim) register() unsafe.Pointer {
	claims.Store(c, nil)
	c.pinner.Pin(c)
	outstanding.Add(1)
	if sweeping.CompareAndSwap(false, true) {
		go sweep()
	}
	return unsafe.Pointer(c)
}

func claimOf(t *C.ticket) *claim { return (*claim)(t.claim) }

func wordsOf(t *C.ticket) []uintptr {
	return unsafe.Slice((*uintptr)(unsafe.Pointer(t.words)), t.count)
}

// pin returns an address of data that C may keep until the claim is released.
func (c *claim) pin(data []byte) uintptr {
	if len(data) == 0 {
		return 0
	}
	c.pinner.Pin(&data[0])
	return uintptr(unsafe.Pointer(&data[0]))
}

// collectReleased frees what C has released. Every call does this first, so
// that it can reuse the memory of the results that its caller just dropped.
func collectReleased() {
	queue := (*unsafe.Pointer)(unsafe.Pointer(&C.glue_released))
	if atomic.LoadPointer(queue) == nil {
		return
	}
	for t := (*C.ticket)(atomic.SwapPointer(queue, nil)); t != nil; {
		c, next := claimOf(t), t.next
		C.free(unsafe.Pointer(t))
		c.drop()
		claims.Delete(c)
		outstanding.Add(-1)
		t = next
	}
}

func (c *claim) drop() {
	c.pinner.Unpin()
	if c.object != nil {
		objectDropped.Store(true)
	}
	closer, ok := c.object.(io.Closer)
	if !ok {
		c.release()
		return
	}
	go func() { // closing may wait for a disk, and nobody is left to hear of a failure
		defer func() { _ = recover() }()
		_ = closer.Close()
		c.release()
	}()
}

// sweep returns memory to the system while no calls come, until no ticket is out.
func sweep() {
	var shrunk time.Time
	for {
		time.Sleep(sweepInterval)
		collectReleased()
		if time.Since(shrunk) > shrinkSpacing && objectDropped.Swap(false) && heapBytes() > largeHeap {
			debug.FreeOSMemory()
			shrunk = time.Now()
		}
		if outstanding.Load() > 0 || objectDropped.Load() {
			continue
		}
		sweeping.Store(false)
		if outstanding.Load() == 0 || !sweeping.CompareAndSwap(false, true) {
			return
		}
	}
}

func heapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
