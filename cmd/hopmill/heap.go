package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// paceCollector has the collector run whenever the heap has grown by a quarter. The heap is large arrays
// without pointers, so that costs little and keeps it small. The first run waits for about 64 MiB, since
// getting there by quarters would take thirty runs over the libraries' own tables.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(1500)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 25)
	}
}

// limitHeap has the collector keep to a job's budget, if it has one.
func limitHeap(memory int64) {
	if memory > 0 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(memory, 512<<20)) // a limit below what tasks need would only burn time
	}
}
