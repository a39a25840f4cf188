"""Runs tank.py or tank.fmu as drive.c runs tank.c. The first argument is numpy, MX, SX or fmu."""

import importlib
import os
import sys

import numpy as np

way, job, first = sys.argv[1], sys.argv[2], int(sys.argv[3])
values = np.array(sys.stdin.read().split(), float)


def on_symbols(function, *sizes):
    import casadi

    symbols = [getattr(casadi, way).sym("v", size) for size in sizes]
    results = function(*symbols)
    return casadi.Function("f", symbols, list(results) if isinstance(results, tuple) else [results])


def check_slopes(tank, state, u):
    """CasADi's derivative of a few steps is that by differences in NumPy, and it has a second one."""
    import casadi

    def ahead(state, scale):
        for _ in range(4):
            state, y = tank.step(state, [scale * value for value in u.tolist()])
        return y[0]

    curvature, slope = on_symbols(lambda scale: tuple(casadi.hessian(ahead(state, scale), scale)), 1)(1)
    np.testing.assert_allclose(float(slope), (ahead(state, 1 + 1e-5) - ahead(state, 1 - 1e-5)) / 2e-5, 1e-4)
    assert np.isfinite(float(curvature))


def run_module():
    sys.path.insert(0, ".")
    tank = importlib.import_module("tank")
    if job == "names":
        print(*tank.INPUTS, *tank.OUTPUTS, "", sep="\0", end="")
        return
    inputs, outputs = len(tank.INPUTS), len(tank.OUTPUTS)
    rows, step, predict, observe = values.reshape(-1, inputs + outputs), tank.step, tank.predict, tank.observe
    if way != "numpy":
        step, predict = (on_symbols(function, tank.STATES, inputs) for function in (step, predict))
        observe = on_symbols(observe, tank.STATES, inputs, outputs)
    try:
        state = tank.rest(rows[0, :inputs]) if job == "rest" else tank.start(rows[:first])
    except ValueError:
        sys.exit("no start")
    if way != "numpy" and inputs:
        check_slopes(tank, state, rows[first, :inputs])
    for u, y in zip(rows[first:, :inputs], rows[first:, inputs:], strict=True):
        if job == "predict":
            print(*np.concatenate([np.ravel(np.array(moment)) for moment in predict(state, u)]))
            state = observe(state, u, y)
        else:
            state, mean = step(state, u)
            print(*np.ravel(np.array(mean)))


def leap(description, rows, interval):
    """Prints the outputs after one long step under each row's inputs, always from the start."""
    import fmpy

    fmu = fmpy.instantiate_fmu(fmpy.extract("tank.fmu", os.path.abspath("unpacked")), description)
    inputs = [v.valueReference for v in description.modelVariables if v.causality == "input" and v.type == "Real"]
    outputs = [v.valueReference for v in description.modelVariables if v.causality == "output"]
    fmu.setupExperiment(startTime=100)
    fmu.enterInitializationMode()
    fmu.setReal(inputs, rows[0])
    fmu.exitInitializationMode()
    saved = fmu.getFMUstate()
    for row in rows[1:]:
        fmu.setFMUstate(saved)
        fmu.setReal(inputs, row)
        fmu.doStep(100, first * interval)
        print(*fmu.getReal(outputs[: len(outputs) // 2]))


def run_fmu():
    """It starts at rest. Here first counts the importer's steps in a row, or the rows in a leap."""
    import fmpy
    from fmpy.validation import validate_fmu

    if problems := validate_fmu("tank.fmu"):
        sys.exit("\n".join(problems))
    description = fmpy.read_model_description("tank.fmu")
    variables, interval = description.modelVariables, float(description.defaultExperiment.stepSize)
    given = [v.name for v in variables if v.causality == "input" and v.type == "Real"]
    wanted = [v.name for v in variables if v.causality == "output"]
    outputs = len(wanted) // 2
    if job == "names":
        print(*given[:-outputs], *wanted[:outputs], "", sep="\0", end="")
        return
    rows = values.reshape(-1, len(given))
    if job == "leap":
        leap(description, rows, interval)
        return
    signals = np.zeros(len(rows), [*((name, float) for name in ["time", *given]), ("observe", bool)])
    signals["time"], signals["observe"] = interval * np.arange(len(rows)), job == "predict"
    for name, column in zip(given, rows.T, strict=True):
        signals[name] = column
    result = fmpy.simulate_fmu(
        "tank.fmu", stop_time=signals["time"][-1], output_interval=interval / first, input=signals
    )
    for row in result[::first]:
        print(*(row[name] for name in (wanted if job == "predict" else wanted[:outputs])))


run_fmu() if way == "fmu" else run_module()
