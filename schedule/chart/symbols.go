package chart

// The colours. Dark and light ones alternate, so that marks can be told apart in grey too.
const (
	ink       = "#1f2933"
	grey      = "#5f6b76"
	white     = "#fff"
	lightBlue = "#b9d7f0"
	darkBlue  = "#1b4f8a"
	red       = "#d1242f"
	green     = "#1a7f37"
	amber     = "#b36b00"
)

// patterns defines the fills that the symbols refer to.
const patterns = `<defs>
<pattern id="chart-break" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
<rect width="6" height="6" fill="#f0f2f4"/><rect width="1.5" height="6" fill="#c9cfd6"/></pattern>
<pattern id="chart-frequent" width="6" height="6" patternUnits="userSpaceOnUse">
<rect width="1.5" height="1.5" fill="#aab2bb"/></pattern>
<pattern id="chart-setup" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(-45)">
<rect width="4" height="4" fill="#ffe2a8"/><rect width="1.5" height="4" fill="` + amber + `"/></pattern>
</defs>
`

// A symbol is one kind of mark.
type symbol struct {
	class   string
	shape   shape
	paint   string // SVG attributes
	meaning string // for the legend; "" for none
	sample  size   // of the mark in the legend
}

type size struct{ width, height float64 }

// The usual sizes of samples.
var (
	wideSample   = size{width: 18, height: 11}
	squareSample = size{width: 10, height: 10}
	markerSample = size{width: 9, height: 8}
)

func fill(colour string) string { return `fill="` + colour + `"` }

func outline(colour, width string) string {
	return ` stroke="` + colour + `" stroke-width="` + width + `"`
}

// The symbols of every picture.
var (
	background = &symbol{class: "background", shape: rectangle, paint: fill(white)}
	gridLine   = &symbol{class: "grid", shape: rectangle, paint: fill("#e3e7eb")}
	separator  = &symbol{class: "separator", shape: rectangle, paint: fill("#c9cfd6")}
)

// The symbols of a Gantt chart.
var (
	taskBar = &symbol{
		class: "task", shape: rectangle, paint: fill(lightBlue),
		meaning: "task", sample: wideSample,
	}
	criticalBar = &symbol{
		class: "task critical", shape: rectangle, paint: fill(darkBlue),
		meaning: "critical path", sample: wideSample,
	}
	milestone = &symbol{
		class: "milestone", shape: diamond, paint: fill(lightBlue) + outline(darkBlue, "1"),
		meaning: "milestone", sample: squareSample,
	}
	criticalMilestone = &symbol{
		class: "milestone critical", shape: diamond, paint: fill(darkBlue) + outline(darkBlue, "1"),
		meaning: "critical milestone", sample: squareSample,
	}
	setupBar = &symbol{
		class: "setup", shape: rectangle, paint: fill("url(#chart-setup)"),
		meaning: "set-up", sample: wideSample,
	}
	busyBar = &symbol{
		class: "busy", shape: rectangle, paint: fill("#e3e7eb") + outline(grey, "0.5"),
		meaning: "busy at first", sample: wideSample,
	}
	breakBand = &symbol{
		class: "break", shape: rectangle, paint: fill("url(#chart-break)"),
		meaning: "break", sample: wideSample,
	}
	frequentBreaks = &symbol{
		class: "frequent-breaks", shape: rectangle, paint: fill("url(#chart-frequent)"),
		meaning: "frequent breaks", sample: wideSample,
	}
	pauseCover = &symbol{
		class: "pause", shape: rectangle,
		paint:   fill(white) + ` fill-opacity="0.85" stroke-dasharray="2 2"` + outline(darkBlue, "0.6"),
		meaning: "paused", sample: wideSample,
	}
	progressLine = &symbol{
		class: "begun", shape: rectangle, paint: fill(green) + outline(white, "0.5"),
		meaning: "begun", sample: size{width: 18, height: 4},
	}
	lateOutline = &symbol{
		class: "late", shape: rectangle, paint: fill("none") + outline(red, "2"),
		meaning: "late", sample: wideSample,
	}
	dueMarker = &symbol{
		class: "due", shape: triangle, paint: fill(white) + outline(ink, "1"),
		meaning: "due", sample: markerSample,
	}
	deadlineMarker = &symbol{
		class: "deadline", shape: triangle, paint: fill(ink) + outline(ink, "1"),
		meaning: "deadline", sample: markerSample,
	}
	nowLine = &symbol{
		class: "now", shape: rectangle, paint: fill(ink),
		meaning: "now", sample: size{width: 1.5, height: 14},
	}

	// These lead from a task's finish to its due time or its deadline.
	earlyLeader = &symbol{class: "leader", shape: rectangle, paint: fill(grey)}
	lateLeader  = &symbol{class: "leader", shape: rectangle, paint: fill(red)}
)

// The symbols of a picture of usage.
var (
	gaugeFrame = &symbol{
		class: "gauge", shape: rectangle, paint: fill(white) + outline("#c9cfd6", "0.6"),
	}
	gaugeLevel = &symbol{
		class: "used", shape: rectangle, paint: fill("#8dbbe4"),
		meaning: "used", sample: wideSample,
	}
	overfullLevel = &symbol{class: "used overfull", shape: rectangle, paint: fill("#ffb3b8")}
	overfullMark  = &symbol{
		class: "overfull", shape: cross, paint: fill("none") + outline(red, "2"),
		meaning: "overfull", sample: size{width: 8, height: 8},
	}
	toDrainMark = &symbol{
		class: "to-drain", shape: triangle, paint: fill(amber) + outline(amber, "1"),
		meaning: "to be drained", sample: markerSample,
	}
	drainedMark = &symbol{
		class: "drained", shape: triangle, paint: fill(white) + outline(amber, "1.5"),
		meaning: "drained", sample: markerSample,
	}
	freedMark = &symbol{
		class: "freed", shape: circle, paint: fill(white) + outline(green, "1.5"),
		meaning: "freed", sample: size{width: 8, height: 8},
	}
)

// legendOrder lists the symbols that a legend explains.
var legendOrder = []*symbol{
	taskBar, criticalBar, milestone, criticalMilestone, setupBar, busyBar, breakBand, frequentBreaks, pauseCover,
	progressLine, dueMarker, deadlineMarker, lateOutline, nowLine,
	gaugeLevel, overfullMark, toDrainMark, drainedMark, freedMark,
}
