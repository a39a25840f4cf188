"""A Python plugin that misbehaves is handled as a Go one is, and no process outlives Python."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import PLUGINS, STRUCTURE, TANK, processes, until

import gpx

BAD = PLUGINS / "bad"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="processes are found in /proc")

CALLS = {
    'kernel "shaky"': lambda log, _: gpx.fit(log, **TANK, **{**STRUCTURE, "kernel": "shaky"}, plugin_dir=BAD),
    'simulator "shakysim"': lambda log, model: model.simulate(log[:5], simulator="shakysim", plugin_dir=BAD),
    'series "shakyseries"': lambda log, _: gpx.fit_series(log, column="level", series="shakyseries", plugin_dir=BAD),
}


@pytest.mark.parametrize("component", CALLS)
def test_an_exception_reaches_the_user_with_its_traceback(component, log, model, monkeypatch):
    monkeypatch.setenv("BAD", "raise")
    with pytest.raises(gpx.GpxError) as raised:
        CALLS[component](log, model)
    for part in f"{component} (plugin gpx-kernel-shaky 1.2.3): Traceback", "in misbehave", "ZeroDivisionError: boom":
        assert part in str(raised.value)
    assert "gpx/plugin/" not in str(raised.value)


@pytest.mark.parametrize(
    ("fault", "component", "cause"),
    [
        ("refuse", 'series "shakyseries"', r"1\.2\.3\): not today"),
        ("chatty", 'kernel "shaky"', 'printed "hello" before the handshake'),
        ("killed", 'kernel "shaky"', r"(?s)died in mid-call \(signal: killed\).*warming up"),
    ],
)
def test_a_fault_ends_the_job_with_its_cause(fault, component, cause, log, model, monkeypatch):
    monkeypatch.setenv("BAD", fault)
    with pytest.raises(gpx.GpxError, match=cause):
        CALLS[component](log, model)


def test_what_a_plugin_prints_is_logged(log, model, caplog):
    run = model.simulate(log[:5], simulator="shakysim", samples=2, plugin_dir=BAD, log_level="info")
    assert len(run.frame) == 4
    assert "warming up" in caplog.text


@on_linux
@pytest.mark.parametrize("ending", ["Ctrl-C", "Python killed", "gpx killed"])
def test_nothing_outlives_a_job_whose_plugin_hangs(ending, log, model, tmp_path, tmp_path_factory):
    log.to_csv("log.csv", index=False)
    model.save("tank.gpx")
    script = f"""
import gpx, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
kept = gpx.load("tank.gpx")
kept.lag
gpx.fit("log.csv", **{TANK}, **{ {**STRUCTURE, "kernel": "shaky"} }, plugin_dir={str(BAD)!r})
"""
    stuck, temporary = tmp_path / "stuck", tmp_path_factory.mktemp("t")
    environment = {**os.environ, "BAD": "hang", "STUCK": str(stuck), "TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stderr=subprocess.PIPE, text=True) as python:
        try:
            until(lambda: stuck.exists() or python.poll() is not None)
            ours = processes(f"STUCK={stuck}")
            (host,) = (pid for pid in ours if b"\0fit\0" in Path(f"/proc/{pid}/cmdline").read_bytes())
            os.kill(
                host if ending == "gpx killed" else python.pid, signal.SIGINT if ending == "Ctrl-C" else signal.SIGKILL
            )
            said = python.communicate(timeout=60)[1]
        finally:
            python.kill()
    assert {"Ctrl-C": "KeyboardInterrupt", "Python killed": "", "gpx killed": "ended with status -9"}[ending] in said
    until(lambda: not processes(f"STUCK={stuck}"))
    left = [path.name for path in temporary.iterdir()]
    assert [name for name in left if ending != "Python killed" or not name.startswith("gpx-python-")] == []


@on_linux
def test_a_model_starts_its_process_once_and_again_if_it_dies(model, record, monkeypatch, tmp_path):
    model.save("tank.gpx")
    monkeypatch.setenv("MARK", str(tmp_path))

    def servers():
        marked = processes(f"MARK={tmp_path}")
        return [pid for pid in marked if b"\0serve\0" in Path(f"/proc/{pid}/cmdline").read_bytes()]

    loaded = gpx.load("tank.gpx")
    first = loaded.forecast(record[:5], record[5:9]).summary
    (server,) = servers()
    assert loaded.forecast(record[:5], record[5:9]).summary == first
    assert servers() == [server]
    os.kill(server, signal.SIGKILL)
    os.waitid(os.P_PID, server, os.WEXITED | os.WNOWAIT)
    until(lambda: not processes(f"MARK={tmp_path}"))
    assert loaded.forecast(record[:5], record[5:9]).summary == first
    del loaded
    assert servers() == []
