"""A graph server inside this process."""

from typing import Self

from numpy.typing import ArrayLike

from gannet import _core, _inputs
from gannet._inputs import StrPath


class Server:
    """Serves shards of a stored graph over gRPC, on threads of its own, until it is closed.

    The options are those of `gannet serve`, but by default it takes a free port on loopback.
    """

    def __init__(
        self,
        folder: StrPath,
        *,
        listen: str = "127.0.0.1:0",
        shards: ArrayLike | None = None,
        metrics: str | None = None,
        tls_cert: StrPath | None = None,
        tls_key: StrPath | None = None,
        tls_client_ca: StrPath | None = None,
        token_file: StrPath | None = None,
        insecure: bool = False,
        threads: int = 0,
        max_calls: int = 512,
        log_calls: bool = False,
        quiet: bool = False,
    ) -> None:
        server = _core.Server(
            folder,
            listen=listen,
            shards=_inputs.numbers("shards", shards),
            metrics=metrics or "",
            tls_cert=_inputs.file(tls_cert),
            tls_key=_inputs.file(tls_key),
            tls_client_ca=_inputs.file(tls_client_ca),
            token_file=_inputs.file(token_file),
            insecure=insecure,
            threads=threads,
            max_calls=max_calls,
            log_calls=log_calls,
            quiet=quiet,
        )
        self._server: _core.Server | None = server
        self.address: str = server.address()  # "host:port", as Graph.connect takes it.
        self.metrics_address: str | None = server.metrics_address() or None

    def reload(self, folder: StrPath | None = None) -> None:
        """Gives new clients the graph that is now in the folder. Connected ones keep theirs."""
        if self._server is None:
            raise ValueError("the server is closed")
        self._server.reload(_inputs.file(folder))

    def close(self) -> None:
        """Turns new calls away, and lets those in flight finish for up to five seconds."""
        self._server = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
