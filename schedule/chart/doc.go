// Package chart draws plans.
//
// [FromSchedule] and [FromWorkflow] turn a plan into a [Timeline], which can be written as a Gantt chart in SVG, or as
// a trace for https://ui.perfetto.dev. A timeline is a plain struct: change its title or how it writes times, or fill
// one in yourself to draw a plan from elsewhere. [FromPlace] turns a placement into a [Usage], a picture of how full
// each node is before and after.
//
// A picture is one file without scripts, on a white background. Its legend lists only what it shows, and each mark
// differs from the others by more than its hue. A name that does not fit is shortened or left out. To see it whole,
// open the file in a browser and point at the mark. Names are always written as text, never as markup.
//
// The same input gives the same bytes. The look of the pictures may change between releases. Errors about the input
// match metasched.ErrInvalid, and nothing is written after one.
package chart
