package main

import (
	"math"
	"slices"
)

// Test functions of the literature, with their optima moved off the centre, and some made for one difficulty each.

func repeat(s setting, count int) []setting { return slices.Repeat([]setting{s}, count) }

func branin() problem {
	cost := func(v []float64) float64 {
		valley := v[1] - 5.1/(4*math.Pi*math.Pi)*v[0]*v[0] + 5/math.Pi*v[0] - 6
		return square(valley) + 10*(1-1/(8*math.Pi))*math.Cos(v[0]) + 10
	}
	settings := []setting{linear(-5, 10), linear(0, 15)}
	return problem{name: "branin", settings: settings, cost: cost, lowest: 1.25 / math.Pi}
}

func camel() problem {
	cost := func(v []float64) float64 {
		x, y := v[0], v[1]
		return (4-2.1*x*x+x*x*x*x/3)*x*x + x*y + (4*y*y-4)*y*y
	}
	settings := []setting{linear(-2, 3.5), linear(-1.5, 2.5)}
	return problem{name: "camel", settings: settings, cost: cost, lowest: -1.0316284535}
}

// hartmann returns the sum of four wells.
func hartmann(widths, centres [4][]float64) func([]float64) float64 {
	return func(v []float64) (sum float64) {
		for k, depth := range []float64{1, 1.2, 3, 3.2} {
			distance := 0.0
			for i := range v {
				distance += widths[k][i] * square(v[i]-centres[k][i])
			}
			sum -= depth * math.Exp(-distance)
		}
		return sum
	}
}

func hartmann3() problem {
	cost := hartmann(
		[4][]float64{{3, 10, 30}, {0.1, 10, 35}, {3, 10, 30}, {0.1, 10, 35}},
		[4][]float64{{.3689, .1170, .2673}, {.4699, .4387, .7470}, {.1091, .8732, .5547}, {.0381, .5743, .8828}})
	return problem{name: "hartmann3", settings: repeat(linear(0, 1), 3), cost: cost, lowest: -3.86278}
}

func hartmann6() problem {
	cost := hartmann(
		[4][]float64{
			{10, 3, 17, 3.5, 1.7, 8}, {0.05, 10, 17, 0.1, 8, 14}, {3, 3.5, 1.7, 10, 17, 8}, {17, 8, 0.05, 10, 0.1, 14},
		},
		[4][]float64{
			{.1312, .1696, .5569, .0124, .8283, .5886}, {.2329, .4135, .8307, .3736, .1004, .9991},
			{.2348, .1451, .3522, .2883, .3047, .6650}, {.4047, .8828, .8732, .5743, .1091, .0381},
		})
	return problem{name: "hartmann6", settings: repeat(linear(0, 1), 6), cost: cost, lowest: -3.32237}
}

func rosenbrock() problem {
	cost := func(v []float64) (sum float64) {
		for i := range len(v) - 1 {
			sum += 100*square(v[i+1]-v[i]*v[i]) + square(1-v[i])
		}
		return sum
	}
	return problem{name: "rosenbrock", settings: repeat(linear(-2, 2.3), 5), cost: cost}
}

func ackley() problem {
	cost := func(v []float64) float64 {
		var squares, waves float64
		for _, z := range shifted(v, 9) {
			squares += z * z / float64(len(v))
			waves += math.Cos(2*math.Pi*z) / float64(len(v))
		}
		return 20 + math.E - 20*math.Exp(-0.2*math.Sqrt(squares)) - math.Exp(waves)
	}
	return problem{name: "ackley", settings: repeat(linear(-15, 15), 8), cost: cost}
}

func levy() problem {
	cost := func(v []float64) (sum float64) {
		z := shifted(v, 6)
		last := len(z) - 1
		for _, w := range z[:last] {
			sum += square(w/4) * (1 + 10*square(math.Sin(math.Pi*(1+w/4)+1)))
		}
		sum += square(math.Sin(math.Pi * z[0] / 4))
		return sum + square(z[last]/4)*(1+square(math.Sin(math.Pi*z[last]/2)))
	}
	return problem{name: "levy", settings: repeat(linear(-10, 10), 10), cost: cost}
}

func rastrigin() problem {
	cost := func(v []float64) (sum float64) {
		for _, z := range shifted(v, 3) {
			sum += z*z + 10 - 10*math.Cos(2*math.Pi*z)
		}
		return sum
	}
	return problem{name: "rastrigin", settings: repeat(linear(-5.12, 5.12), 5), cost: cost}
}

func styblinskiTang() problem {
	cost := func(v []float64) (sum float64) {
		for _, x := range v {
			sum += (x*x*x*x - 16*x*x + 5*x) / 2
		}
		return sum
	}
	return problem{name: "styblinski", settings: repeat(linear(-5, 5), 6), cost: cost, lowest: -6 * 39.1661657038}
}

// ellipsoid is a bowl whose axes are askew, and a thousand times as steep one way as another.
func ellipsoid() problem {
	cost := func(v []float64) (sum float64) {
		for i, z := range rotate(shifted(v, 3)) {
			sum += math.Pow(1000, float64(i)/float64(len(v)-1)) * z * z
		}
		return sum
	}
	return problem{name: "ellipsoid", settings: repeat(linear(-5, 5), 10), cost: cost}
}

// ridge has 20 settings that all matter, and a crease in each direction. Whole numbers keep it a little above 0.
func ridge() problem {
	cost := func(v []float64) (sum float64) {
		for i, z := range rotate(shifted(v, 30)) {
			sum += math.Abs(z) * (1 + float64(i%4))
		}
		return sum
	}
	settings := slices.Concat(repeat(linear(-50, 50), 14), repeat(whole(-50, 50), 6))
	return problem{name: "ridge", settings: settings, cost: cost}
}

// idleSettings has 20 settings, of which five matter.
func idleSettings() problem {
	cost := func(v []float64) float64 {
		rate := math.Log10(v[2] / 3e-3)
		return square(rate) + 0.02*math.Abs(v[7]-23) + 3*square(v[11]-0.7-0.1*rate) + square(v[13]-0.22) +
			pick(v[17], 0.4, 0.15, 0, 0.8)
	}
	settings := slices.Concat(
		repeat(logScale(1e-5, 1), 5), repeat(whole(1, 100), 5), repeat(linear(0, 1), 6), repeat(choice(4), 4))
	return problem{name: "idle", settings: settings, cost: cost}
}

// plateaus is flat between its steps.
func plateaus() problem {
	cost := func(v []float64) (sum float64) {
		for _, z := range rotate(shifted(v, 6)) {
			sum += math.Floor(math.Abs(z))
		}
		return 1 + sum
	}
	return problem{name: "plateaus", settings: repeat(linear(-10, 10), 7), cost: cost, lowest: 1}
}

func noisyBowl() problem {
	cost := func(v []float64) float64 {
		sum := 1 + pick(v[6], 0.3, 0, 0.1)
		for _, z := range shifted(v[:6], 0.6) {
			sum += z * z
		}
		return sum
	}
	settings := append(repeat(linear(-1, 1), 6), choice(3))
	return problem{name: "noisy bowl", settings: settings, cost: cost, noise: 0.1, lowest: 1}
}
