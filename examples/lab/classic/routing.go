package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// routing is a capacitated vehicle routing problem. Place 0 is the depot, and the others are customers.
//
// A vector is one tour through all the routes. A value below the number of places is that place, and each other value
// is another visit to the depot.
type routing struct {
	distances [][]int32
	demands   []int
	capacity  int
	vehicles  int     // more than any good plan needs
	nearest   [][]int // by place: all customers, nearest first
}

// parseRouting reads the format of CVRPLIB.
func parseRouting(text string) (metasched.Problem, error) {
	file := parseTSPLIB(text)
	distances, err := file.distances()
	if err != nil {
		return metasched.Problem{}, err
	}
	if depots := file["DEPOT_SECTION"]; len(distances) < 2 || !slices.Equal(depots, []string{"1", "-1"}) {
		return metasched.Problem{}, errors.New("want a DEPOT_SECTION with only place 1, and at least one customer")
	}
	r := &routing{distances: distances}
	r.capacity, err = file.number("CAPACITY", 1, mostFigure)
	if err != nil {
		return metasched.Problem{}, err
	}
	s := scanner{words: file["DEMAND_SECTION"]}
	for place := range distances {
		s.number("a place in DEMAND_SECTION", place+1, place+1)
		r.demands = append(r.demands, s.number(fmt.Sprint("the demand of place ", place+1), 0, r.capacity))
	}
	if err := s.end(); err != nil {
		return metasched.Problem{}, err
	}
	return r.problem(), nil
}

func (r *routing) problem() metasched.Problem {
	r.vehicles = 2*int(total([][]int{r.demands}))/r.capacity + 2 // of any two routes, one is over half full
	for _, distances := range r.distances {
		customers := r.customers()
		slices.SortStableFunc(customers, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
		r.nearest = append(r.nearest, customers)
	}

	n := len(r.distances) - 1 + r.vehicles
	return metasched.Problem{
		Sizes:     slices.Repeat([]int{n}, n),
		Shape:     metasched.ShapeAdjacency,
		Cost:      func(x []int) float64 { return float64(r.decode(x).length) },
		Violation: func(x []int) float64 { return float64(r.decode(x).overload) },
		Init: func(rng *rand.Rand, x []int) {
			customers := r.customers()
			rng.Shuffle(len(customers), func(i, j int) { customers[i], customers[j] = customers[j], customers[i] })
			p := r.newPlan()
			for _, customer := range customers {
				k, at := p.cheapestPlace(rng, customer)
				p.setRoute(k, slices.Insert(p.routes[k].stops, at, customer))
			}
			p.encode(x)
		},
		NewWalker:          func(x []int) metasched.Walker { return newRuinWalker(r.decode(x)) },
		MovesPerEvaluation: 1,
	}
}

func (r *routing) customers() []int {
	var customers []int
	for customer := 1; customer < len(r.distances); customer++ {
		customers = append(customers, customer)
	}
	return customers
}

// A plan has a route for each vehicle.
type plan struct {
	*routing
	routes           []route
	routeOf          []int // by customer
	length, overload int
}

type route struct {
	stops        []int // without the depot
	length, load int
}

func (r *routing) newPlan() *plan {
	return &plan{routing: r, routes: make([]route, r.vehicles), routeOf: make([]int, len(r.distances))}
}

func (r *routing) decode(x []int) *plan {
	isDepot := func(v int) bool { return v == 0 || v >= len(r.distances) }
	first := slices.IndexFunc(x, isDepot)
	p := r.newPlan()
	k := 0
	var stops []int
	for _, v := range slices.Concat(x[first+1:], x[:first+1]) {
		if !isDepot(v) {
			stops = append(stops, v)
			continue
		}
		p.setRoute(k, stops)
		stops = nil
		k++
	}
	return p
}

func (p *plan) encode(x []int) {
	x = append(x[:0], 0)
	for k, route := range p.routes {
		if k > 0 {
			x = append(x, len(p.distances)+k-1)
		}
		x = append(x, route.stops...)
	}
}

// setRoute gives a vehicle its stops, which it keeps.
func (p *plan) setRoute(k int, stops []int) {
	next, from := route{stops: stops}, 0
	for _, customer := range stops {
		next.length += int(p.distances[from][customer])
		next.load += p.demands[customer]
		p.routeOf[customer] = k
		from = customer
	}
	next.length += int(p.distances[from][0])
	p.length += next.length - p.routes[k].length
	p.overload += max(next.load-p.capacity, 0) - max(p.routes[k].load-p.capacity, 0)
	p.routes[k] = next
}

// cheapestPlace returns the route with room, and the index in it, at which a customer adds least. It overlooks
// a few places at random.
func (p *plan) cheapestPlace(rng *rand.Rand, customer int) (k, at int) {
	const overlookOneIn = 100
	toCustomer := p.distances[customer]
	k = slices.IndexFunc(p.routes, func(r route) bool { return len(r.stops) == 0 })
	least := 2 * toCustomer[0]
	if k < 0 {
		k, least = rng.IntN(len(p.routes)), math.MaxInt32
	}
	for j, route := range p.routes {
		if len(route.stops) == 0 || route.load+p.demands[customer] > p.capacity {
			continue
		}
		from := 0
		for i := range len(route.stops) + 1 {
			to := 0
			if i < len(route.stops) {
				to = route.stops[i]
			}
			detour := toCustomer[from] + toCustomer[to] - p.distances[from][to]
			if detour < least && rng.IntN(overlookOneIn) > 0 {
				k, at, least = j, i, detour
			}
			from = to
		}
	}
	return k, at
}
