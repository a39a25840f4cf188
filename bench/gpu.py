"""Measures the GPU's simulators beside their twins and PyTorch: python3 gpu.py GPX DATA_FOLDER"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cores import Command, seconds, silverbox

SAMPLES, STEPS, FEW_STEPS, LAGS = 10_000, 40_490, 490, 5
EXAMPLES = {
    "static": ("--inputs x --outputs y --na 0 --inducing 30", ":100"),
    "predator-prey": ("--inputs x1,x2 --outputs y1,y2 --na 4 --nb 4 --nk 1 --inducing 50", ":104"),
}


def speed(simulate: Command, simulator: str, tries: int) -> float:
    """Prints the time of the whole command and of one more step, and returns the first."""
    command = [*simulate, "--samples", str(SAMPLES), "--simulator", simulator]
    whole, few = seconds(command, tries), seconds([*command, "--rows", f":{LAGS + FEW_STEPS}"], tries)
    print(
        f"{simulator}: {whole:.2f} s; a further step takes {1e6 * (whole - few) / (STEPS - FEW_STEPS):.1f} µs",
        flush=True,
    )
    return whole


def risk(simulate: Command, simulator: str, samples: int) -> None:
    flags = f"--rows :{LAGS + 200} --limit y>0.023 --json --simulator {simulator} --samples {samples}"
    began = time.perf_counter()
    with subprocess.Popen([*simulate, *flags.split()], stdout=subprocess.PIPE) as process:
        reply, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
    took, megabytes = time.perf_counter() - began, usage.ru_maxrss / 1024
    print(
        f"{simulator}, {samples} × 200: {took:.2f} s, {megabytes:.0f} MiB in the largest process;",
        reply["limits"][0]["any_step"],
    )


def distances(gpx: str, work: Path) -> None:
    """Prints each simulator's distance from fcmc, over that of a second run of fcmc."""
    simulators = [flag for name in ("pathwise", "cuda", "pimc", "cuda-pimc") for flag in ("--simulator", name)]
    for example, (structure, rows) in EXAMPLES.items():
        folder, model = Path(__file__).parent.parent / "examples" / example, work / "example.gpx"
        for kernel in ("matern52", "matern32", "matern12"):
            flags = f"{structure} --kernel {kernel} --approximation vfe --jitter 1e-6 --uncalibrated"
            seconds([gpx, "fit", folder / "train.csv", *flags.split(), "-o", model])
            print(example, kernel, flush=True)
            flags = f"--rows {rows} --samples 200 --propagate latent --reference fcmc --repeats 10"
            subprocess.run([gpx, "compare", model, folder / "test.csv", *flags.split(), *simulators], check=True)


def main(gpx: str, data: Path, work: Path) -> None:
    subprocess.run(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], check=True)
    simulate = silverbox(gpx, data, work)
    print(f"cuda against pathwise: {speed(simulate, 'pathwise', 1) / speed(simulate, 'cuda', 3):.1f}×")
    risk(simulate, "cuda", 1_000_000)
    risk(simulate, "pathwise", 100_000)
    distances(gpx, work)
    own = 1e6 * speed(simulate, "cuda-pimc", 2) / STEPS
    from pimc_torch import timings  # Its hold on the GPU would slow the start of the others.

    for way, step in timings(SAMPLES):
        print(
            f"cuda-pimc against PyTorch with {way}: {step / own:.1f}× ({own:.1f} and {step:.1f} µs a step)", flush=True
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]), Path(folder))
