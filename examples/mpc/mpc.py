"""Predictive control of a tank in CasADi, with a model that gpx fits and exports.

Run it in an empty folder, with gpx on the PATH. It writes log.csv, tank.gpx and tank.py there.
"""

import runpy
import subprocess
from types import SimpleNamespace

import casadi
import numpy as np

HORIZON, BRIM = 20, 3.0
random = np.random.default_rng(0)


class Tank:
    """The true plant: a curved valve that acts two rows late, a leak that wanders, and a noisy sensor."""

    def __init__(self):
        self.level, self.leak, self.valves = 1.0, 0.0, [0.5, 0.5]

    def advance(self, valve):
        measured = self.level + 0.01 * random.normal()
        self.valves.append(valve)
        self.leak += 0.003 * random.normal()
        self.level += 0.1 * (4 * self.valves[-2] ** 2 - self.leak - self.level)
        return measured


def identify(tank):
    """Logs steps of the valve, and returns the exported model with that log."""
    log = np.array([[valve, tank.advance(valve)] for valve in np.repeat(random.uniform(0.2, 1, 30), 15)])
    np.savetxt("log.csv", log, delimiter=",", header="valve,level", comments="")
    fit = "gpx fit log.csv --inputs valve --outputs level --approximation paths -o tank.gpx"
    for command in fit, "gpx export tank.gpx -o tank.py":
        subprocess.run(command.split(), check=True, stdout=subprocess.DEVNULL)
    return SimpleNamespace(**runpy.run_path("tank.py")), log


def controller(model):
    """Returns the best plan as a function of the state, the last valve and the target."""
    now, last, target = casadi.SX.sym("state", model.STATES), casadi.SX.sym("last"), casadi.SX.sym("target")
    plan, spills = casadi.SX.sym("plan", HORIZON), casadi.SX.sym("spills", HORIZON)
    state, before, cost, highs = now, last, 0, []
    for valve in casadi.vertsplit(plan):
        _, variance = model.predict(state, valve)
        state, level = model.step(state, valve)
        cost += (level - target) ** 2 + 2 * (valve - before) ** 2
        highs.append(level + 2 * casadi.sqrt(variance))
        before = valve
    # The level stays two standard deviations under the brim. A spill is allowed at a price, so there is always a plan.
    problem = {
        "x": casadi.vertcat(plan, spills),
        "p": casadi.vertcat(now, last, target),
        "f": cost + 100 * casadi.sum1(spills),
        "g": casadi.vertcat(*highs) - spills,
    }
    bounds = {"lbx": np.repeat([0.2, 0], HORIZON), "ubx": np.repeat([1, np.inf], HORIZON), "ubg": BRIM}
    options = {"print_time": False, "error_on_fail": True, "ipopt": {"print_level": 0, "sb": "yes"}}
    solver = casadi.nlpsol("mpc", "ipopt", problem, options)
    return lambda state, last, target: solver(x0=last, p=[*state, last, target], **bounds)["x"][:HORIZON]


def main():
    tank = Tank()
    model, log = identify(tank)
    best_plan, state, valve = controller(model), model.start(log), log[-1, 0]
    # The second target comes with a leak that the log never had, and the third is above the brim.
    for target, leak in (2.0, 0.0), (1.5, 0.3), (3.5, 0.0):
        tank.leak += leak
        for _ in range(40):
            valve = float(best_plan(state, valve, target)[0])
            state = model.observe(state, [valve], [tank.advance(valve)])
        print(f"target {target:.2f} level {tank.level:.3f} valve {valve:.3f}")


if __name__ == "__main__":
    main()
