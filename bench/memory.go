package main

import (
	"os"
	"regexp"
	"strconv"
	"time"
)

// peakMegabytes runs the command and returns its peak resident memory, which it polls on Linux.
// The figure that wait4 gives would include this process's own.
func peakMegabytes(args ...string) (peak float64) {
	process := newCommand(args)
	check(process.Start())
	done := make(chan error)
	highWater := regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	go func() { done <- process.Wait() }()
	for {
		select {
		case err := <-done:
			check(err)
			return peak
		case <-time.After(2 * time.Millisecond):
			status, _ := os.ReadFile("/proc/" + strconv.Itoa(process.Process.Pid) + "/status") // it may have just ended
			if match := highWater.FindSubmatch(status); match != nil {
				peak = must(strconv.ParseFloat(string(match[1]), 64)) / 1024
			}
		}
	}
}
