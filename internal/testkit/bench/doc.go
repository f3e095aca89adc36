// Package bench measures the engine. Its tests hold what does not depend on the machine: allocations,
// bytes on the wire and memory. Its benchmarks give times, as multiples of one plain BLAKE3 hash of
// the state. docs/performance.md has the workloads and the figures.
package bench
