// Package macrame holds what the library's packages share: the thread count,
// off-heap memory and the kinds of error.
//
// The structures themselves are in link, subgraph, property and ledger.
package macrame
