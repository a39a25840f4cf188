"""A plugin's process: its handshake, its gRPC services and its end. See sdk/proto/README.md."""

import contextlib
import faulthandler
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn, Protocol, TypeVar
from urllib.parse import quote

import grpc
from threadpoolctl import threadpool_limits

from gpx._release import PROTOCOL
from gpx.plugin import blocks, wire
from gpx.plugin.component import Component
from gpx.plugin.failure import Relayed, failure_of
from gpx.plugin.kernel import Kernel
from gpx.plugin.mean import Mean
from gpx.plugin.rollout import Simulator
from gpx.plugin.series import SeriesModel
from gpx.v2 import component_pb2, series_pb2, signal_pb2, simulator_pb2
from gpx.v2.call_pb2 import Failure

LIFELINE = 3  # a pipe that ends when the host does
MOST_CALLS = 4096  # at once; above the host's most workers, so that Describe never waits

# A component that is stuck in compiled code keeps every Python thread and signal handler from running,
# so another process cleans up after a host that was killed.
WATCHDOG = 'trap "" HUP TERM; read -r _; rm -rf "$1"; kill -KILL "-$2"'


class Request(wire.Message, Protocol):
    component: str


class Response(wire.Message, Protocol):
    @property
    def failure(self) -> Failure: ...


C = TypeVar("C", bound=Component)
In = TypeVar("In", bound=Request)
Out = TypeVar("Out", bound=Response)


def serve(*components: Component) -> NoReturn:
    """Makes this script a plugin that offers the components.

    Started with the argument --debug, it waits for a host to attach instead of being started by one.
    """
    threadpool_limits(1)  # The host runs its own workers, and results must not depend on the CPUs.
    if "--debug" in sys.argv[1:]:
        with tempfile.TemporaryDirectory(prefix="gpx-", dir="/tmp") as name, contextlib.suppress(KeyboardInterrupt):
            server = _Server(components, Path(name))
            print(
                f"Waiting for gpx. In another terminal, run it after:\n\n\texport GPX_ATTACH='{server.address}'\n",
                flush=True,
            )
            threading.Event().wait()
        os._exit(0)
    if os.environ.get("GPX_PLUGIN") != "gaussian-process":
        sys.exit("this is a gpx plugin, which gpx starts itself; see 'gpx plugin list', or pass --debug")

    faulthandler.enable(all_threads=False)
    handshake = _divert_output()
    folder = Path(os.environ["PLUGIN_UNIX_SOCKET_DIR"])
    folder.mkdir(0o700)
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", WATCHDOG, "sh", folder, str(os.getpid())],
        stdin=LIFELINE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    server = _Server(components, folder)
    os.write(handshake, f"1|{PROTOCOL}|unix|{server.address}|grpc\n".encode())
    watchdog.wait()
    os._exit(0)  # An ordinary exit would wait for the calls.


def _divert_output() -> int:
    """Sends what is printed to the log, line by line, and returns the real standard output."""
    real = os.dup(1)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return real


class _Server:
    def __init__(self, components: Sequence[Component], folder: Path) -> None:
        self.components, self.address = components, folder / "plugin"
        self.description = component_pb2.DescribeResponse(
            components=[c.describe() for c in components], address=str(folder / "blocks")
        )
        listener = socket.create_server(self.description.address, family=socket.AF_UNIX, backlog=MOST_CALLS)
        threading.Thread(target=self.accept, args=[listener], daemon=True).start()
        self.grpc = grpc.server(ThreadPoolExecutor(MOST_CALLS), self.services())
        self.grpc.add_insecure_port(f"unix:{quote(os.fsencode(self.address))}")  # gRPC takes a URI.
        self.grpc.start()

    def find(self, kind: type[C], name: str) -> C:
        for component in self.components:
            if isinstance(component, kind) and component.name == name:
                return component
        raise Relayed(Failure.CODE_UNSUPPORTED, f"there is no {kind.kind} {name!r}")

    def find_callee(self, name: str) -> Kernel | Mean:
        means = (c for c in self.components if isinstance(c, Mean) and c.name == name)
        return next(means, None) or self.find(Kernel, name)

    def accept(self, listener: socket.socket) -> None:
        while True:
            arguments = listener.accept()[0], self.find_callee
            threading.Thread(target=blocks.answer, args=arguments, daemon=True).start()

    def services(self) -> list[grpc.GenericRpcHandler]:
        def of(
            kind: type[C], answer: Callable[[C, In], Iterator[Out]], request: type[In], response: type[Out]
        ) -> grpc.RpcMethodHandler:
            return _method(lambda r: answer(self.find(kind, r.component), r), request, response)

        plugin, simulator, series, rows = component_pb2, simulator_pb2, series_pb2, signal_pb2
        services = {
            "PluginService": {
                "Describe": _method(
                    lambda _: iter([self.description]), plugin.DescribeRequest, plugin.DescribeResponse
                ),
            },
            "SimulatorService": {
                "Simulate": of(Simulator, Simulator.simulate, simulator.SimulateRequest, simulator.SimulateResponse),
            },
            "SeriesService": {
                "FitSeries": of(SeriesModel, SeriesModel.answer_fit, series.FitSeriesRequest, series.FitSeriesResponse),
                "Forecast": of(
                    SeriesModel, SeriesModel.answer_forecast, series.ForecastRequest, series.ForecastResponse
                ),
                "Predict": of(SeriesModel, SeriesModel.answer_predict, series.PredictRequest, series.PredictResponse),
                "Sample": of(SeriesModel, SeriesModel.answer_sample, series.SampleRequest, series.SampleResponse),
            },
            "SignalService": {
                "FindPeriod": of(
                    SeriesModel, SeriesModel.answer_period, rows.FindPeriodRequest, rows.FindPeriodResponse
                ),
                "Smooth": of(SeriesModel, SeriesModel.answer_smooth, rows.SmoothRequest, rows.SmoothResponse),
            },
        }
        return [grpc.method_handlers_generic_handler(f"gpx.v2.{name}", methods) for name, methods in services.items()]


def _method(answer: Callable[[In], Iterator[Out]], request: type[In], response: type[Out]) -> grpc.RpcMethodHandler:
    def call(stream: Iterator[In], _: grpc.ServicerContext) -> Iterator[bytes]:
        try:
            for message in answer(wire.receive(stream)):
                yield from wire.send(message)
        except GeneratorExit:  # The host has cancelled the call.
            raise
        except BaseException as error:
            failed = response()
            failed.failure.CopyFrom(failure_of(error))
            yield failed.SerializeToString()

    return grpc.stream_stream_rpc_method_handler(call, request.FromString)
