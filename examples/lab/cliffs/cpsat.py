"""Plans one of the problems of the cliffs command with CP-SAT.

Usage: cpsat.py SECONDS WORKERS < problem.json

It writes each task's node and start as JSON, or null if it has found no plan. Building the model is not timed.
"""

import json
import sys
from collections import defaultdict

from ortools.sat.python import cp_model

SECOND = 10**9
HORIZON = 200_000


class Model(cp_model.CpModel):
    """Every task has an optional interval on each node that can run it."""

    def __init__(self, problem):
        super().__init__()
        self.problem = problem
        self.tasks = problem["Tasks"]
        self.nodes = problem["Nodes"]
        self.starts = [self.NewIntVar(0, HORIZON, "") for _ in self.tasks]
        self.ends = [self.NewIntVar(0, HORIZON, "") for _ in self.tasks]
        self.runs_on = [{} for _ in self.tasks]  # by task and node
        self.intervals = [{} for _ in self.nodes]  # by node and task
        self.whole = [self.add_task(i) for i in range(len(self.tasks))]
        self.add_dependencies()
        self.add_shared_resources()
        for j in range(len(self.nodes)):
            self.add_node(j)
        self.set_objective()

    def add_task(self, i):
        task = self.tasks[i]
        nanoseconds = {int(task["Pin"]): task["Duration"]} if task["Pin"] else dict(enumerate(task["Times"]))
        times = {j: time // SECOND for j, time in nanoseconds.items()}
        for j, time in times.items():
            here = self.runs_on[i][j] = self.NewBoolVar("")
            self.intervals[j][i] = self.NewOptionalIntervalVar(self.starts[i], time, self.ends[i], here, "")
        self.AddExactlyOne(self.runs_on[i].values())
        length = self.NewIntVarFromDomain(cp_model.Domain.FromValues(sorted(set(times.values()))), "")
        return self.NewIntervalVar(self.starts[i], length, self.ends[i], "")

    def add_dependencies(self):
        for i, task in enumerate(self.tasks):
            for edge in task["After"] or []:
                parent = int(edge["Task"])
                self.Add(self.starts[i] >= self.ends[parent])
                if edge["Bytes"] == 0:
                    continue
                for j, here in self.runs_on[i].items():
                    apart = [here] + ([self.runs_on[parent][j].Not()] if j in self.runs_on[parent] else [])
                    self.Add(self.starts[i] >= self.ends[parent] + edge["Bytes"]).OnlyEnforceIf(apart)

    def demand(self, i, resource):
        return (self.tasks[i]["Demand"] or {}).get(resource, 0)

    def add_shared_resources(self):
        for resource, amount in (self.problem["Shared"] or {}).items():
            users = [i for i in range(len(self.tasks)) if self.demand(i, resource) > 0]
            self.limit([self.whole[i] for i in users], [self.demand(i, resource) for i in users], amount)

    def limit(self, intervals, demands, amount):
        if amount == 1:
            self.AddNoOverlap(intervals)
        else:
            self.AddCumulative(intervals, demands, amount)

    def add_node(self, j):
        node, intervals = self.nodes[j], self.intervals[j]
        slots = max(node["Slots"], 1)
        breaks = [
            self.NewFixedSizeIntervalVar(period["Start"] // SECOND, (period["End"] - period["Start"]) // SECOND, "")
            for period in node["Unavailable"] or []
        ]
        self.limit([*intervals.values(), *breaks], [1] * len(intervals) + [slots] * len(breaks), slots)
        for resource, amount in (node["Capacity"] or {}).items():
            self.limit(list(intervals.values()), [self.demand(i, resource) for i in intervals], amount)
        if node["Setups"]:
            self.add_setups(j)

    def add_setups(self, j):
        """The node's tasks form a circuit through a depot, which is vertex 0."""
        setups = defaultdict(int)
        for setup in self.nodes[j]["Setups"]:
            setups[setup["From"], setup["To"]] = setup["Duration"] // SECOND
        tasks = list(enumerate(self.intervals[j], start=1))
        arcs = [(0, 0, self.NewBoolVar(""))]
        for a, first in tasks:
            arcs += [(0, a, self.NewBoolVar("")), (a, 0, self.NewBoolVar("")), (a, a, self.runs_on[first][j].Not())]
            for b, second in tasks:
                if a != b:
                    follows = self.NewBoolVar("")
                    setup = setups[self.tasks[first]["Kind"], self.tasks[second]["Kind"]]
                    self.Add(self.starts[second] >= self.ends[first] + setup).OnlyEnforceIf(follows)
                    arcs.append((a, b, follows))
        self.AddCircuit(arcs)

    def set_objective(self):
        makespan = self.NewIntVar(0, HORIZON, "")
        self.AddMaxEquality(makespan, self.ends)
        terms = [makespan, int(self.problem["Objective"]["Response"]) * sum(self.ends)]
        for task, end in zip(self.tasks, self.ends):
            if task["Due"] is not None:
                tardiness = self.NewIntVar(0, HORIZON, "")
                self.AddMaxEquality(tardiness, [0, end - task["Due"] // SECOND])
                terms.append(int(task["DueWeight"]) * tardiness)
        self.Minimize(sum(terms))


def main():
    model = Model(json.load(sys.stdin))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = float(sys.argv[1])
    solver.parameters.num_workers = int(sys.argv[2])
    plan = None
    if solver.Solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        plan = {
            "Assignment": [next(j for j, here in on.items() if solver.Value(here)) for on in model.runs_on],
            "Start": [solver.Value(start) * SECOND for start in model.starts],
        }
    json.dump(plan, sys.stdout)


if __name__ == "__main__":
    main()
