package property

import (
	"context"
	"sync"
)

// Shared is a graph for several goroutines: many read it, or one changes it.
type Shared struct {
	lock  sync.RWMutex
	graph *Graph
}

// Access is the right to read a shared graph, or to change it too.
type Access bool

// The kinds of access.
const (
	Read  Access = false
	Write Access = true
)

// Share takes over a graph.
func Share(g *Graph) *Shared { return &Shared{graph: g} }

// TryAcquire returns the graph if that needs no waiting, and otherwise nil.
func (s *Shared) TryAcquire(access Access) *Graph {
	if access == Read && s.lock.TryRLock() || access == Write && s.lock.TryLock() {
		return s.graph
	}
	return nil
}

// Acquire waits for the graph, which the caller may use until Release.
func (s *Shared) Acquire(ctx context.Context, access Access) (*Graph, error) {
	if g := s.TryAcquire(access); g != nil {
		return g, nil
	}
	// A mutex cannot be left waiting, so a goroutine waits in our place.
	acquired := make(chan struct{})
	go func() {
		if access == Write {
			s.lock.Lock()
		} else {
			s.lock.RLock()
		}
		select {
		case acquired <- struct{}{}:
		case <-ctx.Done():
			s.Release(access)
		}
	}()
	select {
	case <-acquired:
		return s.graph, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Release ends an access.
func (s *Shared) Release(access Access) {
	if access == Write {
		s.lock.Unlock()
	} else {
		s.lock.RUnlock()
	}
}
