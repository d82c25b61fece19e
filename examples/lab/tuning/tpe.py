"""Runs Optuna's default sampler, TPE, on problems that the Go program defines.

Each study begins with a line of JSON on standard input. For each trial, this writes a line with the values, and reads
a line with the cost. A trial that fails is told as +Inf, which TPE learns from; it would ignore one marked as failed.
"""
import json
import sys

import optuna


def suggest(trial, name, setting):
    kind, low, high = setting["Kind"], setting["Low"], setting["High"]
    if kind == "choice":
        return trial.suggest_categorical(name, list(range(int(high) + 1)))
    if kind in ("int", "logint"):
        return trial.suggest_int(name, int(low), int(high), log=kind == "logint")
    return trial.suggest_float(name, low, high, log=kind == "log")


optuna.logging.set_verbosity(optuna.logging.ERROR)
while line := sys.stdin.readline():
    request = json.loads(line)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=request["Seed"]))
    for _ in range(request["Trials"]):
        trial = study.ask()
        values = [suggest(trial, f"x{i}", setting) for i, setting in enumerate(request["Settings"])]
        print(json.dumps(values), flush=True)
        study.tell(trial, float(sys.stdin.readline()))
