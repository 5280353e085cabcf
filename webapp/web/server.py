"""Sets waitress up, so that it keeps answering when the disk is full, memory is capped or downloads stall."""

import copy
import ctypes
import logging
import re
import socket
import sys
import threading
import time
from contextlib import suppress
from io import RawIOBase
from typing import Any, NoReturn

import waitress.server
from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import ClientDisconnected, HTTPChannel
from waitress.parser import HTTPRequestParser

from webapp.common.errors import StorageError
from webapp.store.folder import Store
from webapp.store.projects import Missing
from webapp.web.app import UNLIMITED_PATHS

_M_ARENA_MAX = -8
"""glibc's number for the option that limits how many heaps it keeps."""
_THREADS = 16
_STALLED_SECONDS = 600


class _LostBody(RawIOBase):
    """Stands in for a request's body that could not be kept, and tells the app why when it is read."""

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
    """Lifts the limit on size for project files, and leaves the refusal of other large requests to the app."""

    path: str
    headers: dict[str, str]

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        too_large = self.content_length >= self.adj.max_request_body_size
        if self.path in UNLIMITED_PATHS:
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = sys.maxsize
        elif too_large:
            # The app refuses it by its announced length, and in words. The body is never read.
            self.content_length, self.body_rcv, self.expect_continue = 0, None, False
            self.headers["CONNECTION"] = "close"
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)


class _ThreadPool:
    """A download that waits for its reader holds a thread, so the pool grows by one for each."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher, self._size, self._lock = dispatcher, _THREADS, threading.Lock()

    def grow(self, by: int) -> None:
        # Memory may be too short for another thread.
        with self._lock, suppress(RuntimeError):
            self._size += by
            self._dispatcher.set_thread_count(self._size)


class _Channel(HTTPChannel):
    parser_class = _Parser
    server: Any
    requests: Any
    _has_grown_pool = False

    def service(self) -> None:
        try:
            super().service()
        finally:
            if self._has_grown_pool:
                self._has_grown_pool = False
                self.server.pool.grow(-1)

    def write_soon(self, data: bytes) -> int:
        """Wait for a slow reader, but hang up once it has stalled or its project is deleted.

        A waiting download holds a snapshot of the database, which keeps SQLite from freeing deleted data.
        """
        while self._is_behind():
            if not self._has_grown_pool:
                self._has_grown_pool = True
                self.server.pool.grow(1)
            with self.outbuf_lock:
                self.server.pull_trigger()
                moved = not self._is_behind() or self.outbuf_lock.wait(1)
            if not moved and (time.time() - self.last_activity > _STALLED_SECONDS or self._project_is_deleted()):
                self.server.trigger.pull_trigger(self.handle_close)
                raise ClientDisconnected
        return super().write_soon(data)

    def _is_behind(self) -> bool:
        return self.connected and self.total_outbufs_len > self.adj.outbuf_high_watermark

    def _project_is_deleted(self) -> bool:
        store: Store = self.server.store
        in_path = re.match(r"(?:/api)?/projects/(\d+)/", self.requests[0].path)
        if in_path is None:
            return False
        try:
            with store.read(int(in_path[1])):
                return False
        except Missing:
            return True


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
        threads=_THREADS,
        ident="Twinsift",
        max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        recv_bytes=1 << 18,
        # A download pauses for its reader before it would spill into a temporary file.
        outbuf_high_watermark=2 << 20,
        outbuf_overflow=64 << 20,
    )
    server.channel_class = _Channel
    server.pool, server.store = _ThreadPool(server.task_dispatcher), app.extensions["store"]
    return server
