package main

import (
	"math"
	"slices"
)

// Made-up models of the systems that people tune. They have the shapes of such costs, and no real system's figures.

// batchJob is the run time of a job on a cluster, which fails if a task has too little memory.
func batchJob() problem {
	cost := func(v []float64) float64 {
		executors, cores, heap, partitions, fraction, codec, serializer := v[0], v[1], v[2], v[3], v[4], v[5], v[6]
		needed := 400 / partitions * pick(serializer, 1.5, 1)
		available := heap * fraction / cores
		if available < needed/4 || executors*heap > 600 {
			return failed
		}
		spill := 1 + 0.8*max(0, 1-available/needed)
		collection := 1 + heap/150 + 0.03/(1-fraction)
		waves := math.Ceil(partitions / (executors * cores))
		task := 30000 / partitions * spill * collection * (1 + square(cores/9)) * pick(codec, 1, 1.05, 1.2, 1.7)
		shuffle := 2500 / math.Sqrt(executors) * pick(codec, 1, 0.55, 0.4, 0.38) * pick(serializer, 1.3, 1)
		return waves*(task+1.5) + shuffle + 0.04*partitions + 3*executors
	}
	settings := []setting{
		whole(2, 100), whole(1, 16), logScale(1, 64), logWhole(16, 8000), linear(0.2, 0.95), choice(4), choice(2),
		linear(0, 10),
	}
	return problem{name: "batch job", settings: settings, cost: cost, lowest: 484.04301}
}

// training is the loss of a network. The best rate depends on the optimiser, and too high a rate diverges.
func training() problem {
	cost := func(v []float64) float64 {
		rate, decay, batch, layers, width, dropout := v[0], v[1], v[2], v[3], v[4], v[5]
		optimiser, activation := v[6], v[7]
		excess := math.Log10(rate / pick(optimiser, 0.05, 1e-3, 4e-4) / math.Sqrt(batch/64))
		if excess > 1.3 {
			return failed
		}
		capacity := math.Log2(layers * width * width)
		underfit := 2 * math.Exp(-(capacity-8)/3) * (1 + 2*dropout)
		overfit := 0.012 * max(0, capacity-13) * (square(1-dropout) + 0.3*square(math.Log10(decay/2e-4)))
		return 0.2 + 0.8*(1-math.Exp(-excess*excess/2)) + underfit + overfit + 0.01*square(math.Log2(batch/48)) +
			0.004*square(layers-4) + pick(optimiser, 0.03, 0, 0.05) + pick(activation, 0.02, 0.09, 0, 0.15)
	}
	settings := []setting{
		logScale(1e-6, 1), logScale(1e-7, 0.1), logWhole(8, 1024), whole(1, 10), logWhole(16, 2048), linear(0, 0.8),
		choice(3), choice(4),
	}
	return problem{name: "training", settings: settings, cost: cost, noise: 0.02, lowest: 0.23038535}
}

// controller is the error of a PID controller on a plant of three lags. An unstable one costs very much.
func controller() problem {
	cost := func(v []float64) (sum float64) {
		const step, steps = 0.1, 200
		var first, second, output, integral, slope, before float64
		for k := range steps {
			miss := 1 - output
			integral += miss * step
			slope += v[3] * ((before-output)/step - slope)
			before = output
			drive := v[0]*miss + v[1]*integral + v[2]*slope
			first += step * (drive - first)
			second += step * (first - second) / 0.7
			output += step * (second - output) / 1.5
			sum += step * (float64(k)*step*math.Abs(miss) + 0.02*drive*drive)
		}
		return sum
	}
	settings := []setting{logScale(0.05, 50), logScale(0.01, 20), logScale(0.01, 20), linear(0.05, 1)}
	return problem{name: "controller", settings: settings, cost: cost, lowest: 1.4982297}
}

// storage is the latency of a key-value store, where the best size of each part depends on a choice.
func storage() problem {
	cost := func(v []float64) float64 {
		style, codec, index, table, block, ratio, bits, threads := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
		levels := math.Log(1e5/table) / math.Log(ratio)
		writes := levels * pick(style, ratio/2, 1.3, 1+ratio/5) * pick(codec, 1, 0.6, 0.45, 0.62, 0.5)
		runs := levels * pick(style, 1, ratio, 1+ratio/4)
		cache := 4000 - 3*table - 90*bits - pick(index, 3000, 600, 1500)/block
		if cache < 100 {
			return failed
		}
		read := (1 + block/24) * pick(codec, 1, 1.15, 1.5, 1.1, 2.2) * pick(index, 1, 1.2, 1.08)
		reads := (1 + runs*math.Pow(0.62, bits)) * read * 4000 / cache
		return 3*reads + writes*(1/threads+threads/30)
	}
	settings := []setting{
		choice(3), choice(5), choice(3), logWhole(4, 1024), logScale(1, 128), whole(2, 20), whole(0, 24), whole(1, 16),
	}
	return problem{name: "storage", settings: settings, cost: cost, lowest: 8.3262824}
}

// webService is the tail latency of three tiers of queues, and the price of their servers. Overload fails.
func webService() problem {
	cost := func(v []float64) float64 {
		cache, lifetime, balancer := v[3], v[4], v[5]
		hits := cache / (cache + 300) * lifetime / (lifetime + 5)
		loads := []float64{6, 11 * (1 - hits/2), 25 * (1 - hits)}
		sum := cache/150 + math.Sqrt(lifetime)/2
		for tier, load := range loads {
			use := load / v[tier]
			if use >= 1 {
				return failed
			}
			queue := math.Pow(use, math.Sqrt(2*v[tier]+2)) / (1 - use) * pick(balancer, 1.6, 1, 1.15)
			sum += 8*queue + v[tier]*pick(float64(tier), 0.3, 0.5, 1.2)
		}
		return sum + pick(balancer, 0, 0.8, 0.1)
	}
	settings := []setting{
		whole(1, 48), whole(1, 48), whole(1, 48), logScale(16, 16000), logScale(1, 3600), choice(3), choice(2),
		linear(0, 1),
	}
	return problem{name: "web service", settings: settings, cost: cost, noise: 0.05, lowest: 38.17272}
}

// boosting is the error of boosted trees, where the rate and the number of trees lie along a valley.
func boosting() problem {
	cost := func(v []float64) float64 {
		rate, trees, depth, rows, columns, shrinkage, leaf, booster := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
		fit := rate * trees * math.Sqrt(depth) * columns / (1 + shrinkage/20) * pick(booster, 1, 0.6, 1.4)
		bias := 0.3*math.Exp(-math.Sqrt(fit)/2) + 0.15/depth + leaf/4000
		variance := 0.004 * math.Log1p(fit) * depth * (0.3 + square(rows-0.6) + square(columns-0.4)) /
			math.Pow(leaf*(1+shrinkage), 0.15)
		return 0.08 + bias + variance + 0.05*rate + trees/2e5 + pick(booster, 0.003, 0, 0.008)
	}
	settings := []setting{
		logScale(1e-3, 1), logWhole(10, 5000), whole(1, 16), linear(0.2, 1), linear(0.1, 1), logScale(1e-3, 1000),
		logWhole(1, 300), choice(3), logScale(1e-8, 1), choice(2),
	}
	return problem{name: "boosting", settings: settings, cost: cost, lowest: 0.13740441}
}

// pressureVessel is the design problem of that name. The optimum is on the edge of the region that fails.
func pressureVessel() problem {
	cost := func(v []float64) float64 {
		shell, head, radius, length := v[0]/16, v[1]/16, v[2], v[3]
		volume := math.Pi * radius * radius * (length + 4*radius/3)
		if shell < 0.0193*radius || head < 0.00954*radius || volume < 1_296_000 {
			return failed
		}
		return 0.6224*shell*radius*length + 1.7781*head*radius*radius + shell*shell*(3.1661*length+19.84*radius)
	}
	settings := []setting{whole(1, 50), whole(1, 50), linear(10, 100), linear(10, 200)}
	return problem{name: "vessel", settings: settings, cost: cost, lowest: 6059.714}
}

// compiler is the run time of a program under twelve flags that act on each other, and two thresholds.
func compiler() problem {
	const flags = 12
	cost := func(v []float64) float64 {
		exponent := 0.0
		for i := range flags {
			value := int(v[i])
			other := int(v[(5*i+3)%flags])
			exponent += 0.05*offset(7*i+value) + 0.03*offset(100+11*i+3*value+5*other*(value+1))
		}
		inline := math.Log(v[flags]/pick(v[0], 60, 200, 500)) / 3
		unroll := math.Log(v[flags+1]/pick(v[1], 3, 6, 12)) / 3
		return 10 * math.Exp(exponent) * (1 + square(inline)/2 + square(unroll+inline/2)/2)
	}
	settings := slices.Concat(repeat(choice(3), 6), repeat(choice(2), 6), []setting{logWhole(5, 5000), whole(1, 32)})
	return problem{name: "compiler", settings: settings, cost: cost, lowest: 6.9283214}
}

// inventory plays a fixed demand against a shop and its depot, each with a level to order at and an amount.
// Small changes shift every later order, so the cost is rough.
func inventory() problem {
	cost := func(v []float64) (sum float64) {
		const days, delay = 150, 3
		shop, depot := 60.0, 200.0
		var arriving [days + delay]float64
		ordered := 0.0
		for day := range days {
			depot += arriving[day]
			ordered -= arriving[day]
			demand := 20 + 15*offset(day*day)
			sum += 9 * max(0, demand-shop)
			shop = max(0, shop-demand)
			if shop < v[0] && depot > 0 {
				sent := min(v[1], depot)
				shop += sent
				depot -= sent
				sum += 60
			}
			if depot+ordered < v[2] {
				arriving[day+delay] = v[3]
				ordered += v[3]
				sum += 250
			}
			sum += 0.5*shop + 0.15*depot
		}
		return sum / days
	}
	settings := []setting{whole(0, 150), whole(10, 300), whole(0, 400), whole(20, 1000)}
	return problem{name: "inventory", settings: settings, cost: cost, lowest: 79.6809}
}

// collector is the pause time of three garbage collectors, each of which reads only two settings of its own.
func collector() problem {
	cost := func(v []float64) float64 {
		kind, heap, threads := v[0], v[1], v[2]
		own := v[3+2*int(kind):]
		mistuned := 6*square(own[0]-pick(kind, 0.3, 0.75, 0.2)) + square(math.Log10(own[1]/pick(kind, 8, 200, 40)))
		pause := pick(kind, 30, 22, 17) * (1 + mistuned*pick(kind, 0.3, 0.6, 1))
		return pause*(0.5+2/threads+threads/40) + 60/heap + heap
	}
	settings := slices.Concat(
		[]setting{choice(3), logScale(1, 64), whole(1, 32)},
		slices.Repeat([]setting{linear(0, 1), logScale(1, 1000)}, 3))
	return problem{name: "collector", settings: settings, cost: cost, noise: 0.03, lowest: 31.594711}
}
