"""Sets waitress up, so that it keeps answering when the disk is full or memory is capped."""

import ctypes
import logging
import socket
import sys
from contextlib import suppress
from io import RawIOBase
from typing import Any, NoReturn

import waitress.server
from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from webapp.errors import StorageError

_M_ARENA_MAX = -8


class _LostBody(RawIOBase):
    def __init__(self, cause: OSError) -> None:
        self._cause = cause

    def readinto(self, _: object) -> NoReturn:
        raise StorageError(
            f"The disk that holds temporary files may be full ({self._cause.strerror}), so this was not saved. "
            "Free some space and try again; nothing already saved was harmed."
        )


class _Spool(OverflowableBuffer):
    """Waitress keeps a large request in a temporary file, and would hang up without a word if that failed."""

    _failure: OSError | None = None

    def append(self, s: bytes) -> None:
        if self._failure is None:
            try:
                super().append(s)
            except OSError as error:
                self._failure = error
                self.close()

    def getfile(self) -> Any:
        return _LostBody(self._failure) if self._failure else super().getfile()

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)


class _Channel(HTTPChannel):
    parser_class = _Parser


def create_server(app: Flask, listener: socket.socket) -> Any:
    if sys.platform == "linux":
        # glibc reserves 64 MB for each thread's own heap, so under a cap of 1 GB the threads could not even start.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
    # A queue of requests is normal while a page and a download overlap.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server: Any = waitress.server.create_server(
        app,
        sockets=[listener],
        threads=16,
        ident="Twinsift",
        max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        recv_bytes=1 << 18,
        # A download pauses for its reader before it would spill into a temporary file.
        outbuf_high_watermark=2 << 20,
        outbuf_overflow=64 << 20,
    )
    server.channel_class = _Channel
    return server
