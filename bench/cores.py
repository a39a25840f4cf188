"""Times gpx on 1, 4 and 16 cores of a Linux machine: python3 cores.py GPX DATA_FOLDER

The ceiling is what 16 one-core jobs gain by running at once. It is below 16 where cores share units or caches.
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = list[str | Path]


def seconds(command: Command, tries: int = 1) -> float:
    """Returns the best wall time."""
    times = []
    for _ in range(tries):
        began = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - began)
    return min(times)


def silverbox(gpx: str, data: Path, work: Path) -> Command:
    """Fits the TCMC paper's model, and returns the command that simulates its test rows."""
    model, structure = work / "silverbox.gpx", "--na 5 --nb 5 --nk 1 --approximation vfe --inducing 300 --jitter 1e-6"
    fit = [gpx, "fit", data / "silverbox/paper_train.csv", "--inputs", "u", "--outputs", "y", "--uncalibrated"]
    seconds([*fit, "--kernel", "linear + matern52", *structure.split(), "-o", model])
    return [gpx, "simulate", model, data / "silverbox/paper_test.csv", "-o", "/dev/null"]


def on(cores: str, command: Command) -> Command:
    return ["taskset", "-c", cores, *command]


def main(gpx: str, data: Path, work: Path) -> None:
    series = "--id unique_id --time ds --column y --period 12 --horizon 18 -o /dev/null"
    plant = "--inputs u --outputs y1,y2 --init 50"
    jobs: dict[str, Command] = {
        "simulate": [*silverbox(gpx, data, work), "--rows", ":8000", "--samples", "2000"],
        "forecast": [gpx, "forecast", data / "series/m3_monthly.csv", *series.split()],
        "fit": [gpx, "fit", data / "plants/two_tanks_train.csv", *plant.split(), "-o", work / "tanks.gpx"],
    }
    for name, command in jobs.items():
        one = seconds(on("0", command))
        four, sixteen = seconds(on("0-3", command)), seconds(on("0-15", command), 1 if name == "fit" else 3)
        line = f"{name}: {one:.2f} s on one core, {one / four:.1f}× on 4, {one / sixteen:.1f}× on 16"
        if name != "fit":
            with ThreadPoolExecutor(16) as pool:
                together = sum(pool.map(seconds, [on(str(core), command) for core in range(16)])) / 16
            line += f", ceiling {16 * one / together:.1f}×"
        print(line, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]), Path(folder))
