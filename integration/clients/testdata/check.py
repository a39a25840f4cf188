import csv
import math

from gpx_client import GpxError, Model


def read(name):
    with open("testdata/" + name, encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {name: [float(row[j]) for row in rows] for j, name in enumerate(header)}


past, plan, want = read("log.csv"), read("plan.csv"), read("want.csv")
past["level"][0] = math.nan
with Model("testdata/a model.gpx", "--samples", "40") as model:
    assert (model.inputs, model.outputs, model.lag) == (["valve %"], ["level", "température"], 2)
    try:
        model.forecast(past, plan, samples=0)
        raise AssertionError("a bad request passed")
    except GpxError as error:
        assert "samples must be" in str(error)
    reply = model.forecast(past, plan, seed=3, limit=["level>0"])
for name in model.outputs:
    for key in "mean", "sd", "lower", "upper", "latent_sd":
        assert reply["outputs"][name][key] == want[f"{name}_{key}"], (name, key)
assert reply["limits"][0]["per_step"] == want["P(level>0)"]
assert model.process.returncode == 0

try:
    Model("absent.gpx")
    raise AssertionError("an absent model opened")
except GpxError as error:
    assert "status 1" in str(error)
print("all agree")
