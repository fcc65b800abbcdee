package mem

import "golang.org/x/sys/unix"

// preferHugePages spares random access most of its TLB misses. It is a hint,
// so a refusal changes nothing.
func preferHugePages(data []byte) { _ = unix.Madvise(data, unix.MADV_HUGEPAGE) }
