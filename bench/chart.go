package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// chart draws each workload's lead over its fastest peer as a bar on a log scale, in SVG.
func (r *run) chart() string {
	const (
		width, top, rowHeight = 760, 50, 14
		level, perDecade      = 370.0, 110.0 // where 1x lies, and the length of 10x
	)
	lines := slices.DeleteFunc(slices.Clone(r.lines), func(l line) bool { return r.lead(l.name, peers...) == 0 })
	height := top + rowHeight*len(lines) + 10
	at := func(lead float64) float64 { return level + perDecade*math.Log10(min(max(lead, 0.1), 1000)) }

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">`+"\n", width, height)
	fmt.Fprintln(&svg, `<rect width="100%" height="100%" fill="white"/>`)
	fmt.Fprintf(&svg, `<text x="%d" y="18" text-anchor="middle" font-size="14">Times faster than the fastest peer</text>`+"\n", width/2)
	for _, tick := range []float64{0.1, 0.5, 1, 2, 10, 100, 1000} {
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%[1]f" y="%[4]d" text-anchor="middle">%s</text>`+"\n",
			at(tick), top-4, height-10, top-10, figure(tick, "x"))
	}
	for i, l := range lines {
		lead := r.lead(l.name, peers...)
		y := top + rowHeight*i
		colour := "#2a7ab0"
		if lead < 1 {
			colour = "#d9772b"
		}
		fmt.Fprintf(&svg, `<text x="250" y="%d" text-anchor="end">%s</text><path d="M%.0f %dH%.0f" stroke="%s" stroke-width="10"/><text x="%.0f" y="%[1]d">%[8]s</text>`+"\n",
			y+10, html.EscapeString(l.name), level, y+6, at(lead), colour, max(at(lead), level)+4, figure(lead, "x"))
	}
	return svg.String() + "</svg>\n"
}
