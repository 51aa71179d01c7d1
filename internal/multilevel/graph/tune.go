package graph

var T = [20]int{100, 30, 1, 0, 4096, 100, 64, 50, 5, 0, 256}
var Trace func(format string, args ...any)
