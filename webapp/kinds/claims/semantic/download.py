"""Finds a model's folder: the one that was named, the copy on this machine, or a new download."""

import io
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from webapp.engine.types import Progress

# Only safetensors weights are fetched, since the older format can run code.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}


class Unavailable(Exception):
    def __init__(self, model: str, cause: object) -> None:
        first_line = (str(cause).strip() or type(cause).__name__).splitlines()[0].rstrip(".")
        super().__init__(f"The model {model} could not be loaded: {first_line}.")
        self.model = model


def locate(model: str, progress: Progress) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    if folder.is_absolute() or model.startswith("."):
        raise Unavailable(model, "there is no such folder")
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(model, local_files_only=True, **_FILES))
        if any(folder.glob("*.safetensors")):
            return folder
    return _download(model, progress)


def _download(model: str, progress: Progress) -> Path:
    """The hub's client reports from its own threads, so this one watches it, and stops it if the run is cancelled."""
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    stopped = threading.Event()
    bars: list[Any] = []

    def start(bar: Any, *arguments: Any, **options: Any) -> None:
        options.pop("name", None)
        tqdm.__init__(bar, *arguments, **options | {"file": io.StringIO(), "disable": False})
        bars.append(bar)

    def update(bar: Any, amount: float | None = 1) -> None:
        if stopped.is_set():
            raise InterruptedError
        bar.n += amount or 0

    unseen_bar: Any = type("UnseenBar", (tqdm,), {"__init__": start, "update": update})
    fetching: Future[object] = Future()

    def fetch() -> None:
        try:
            fetching.set_result(snapshot_download(model, tqdm_class=unseen_bar, **_FILES))
        except Exception as error:
            fetching.set_exception(error)

    # A daemon, so that a connection that hangs cannot hold up a cancelled run.
    threading.Thread(target=fetch, daemon=True).start()
    try:
        while not fetching.done():
            done, total = max(((bar.n, bar.total or 0) for bar in bars if bar.unit == "B"), default=(0, 0))
            progress(f"Downloading {model} (once)", int(done) >> 20, int(total) >> 20)
            wait([fetching], timeout=0.2)
    finally:
        stopped.set()
    if error := fetching.exception():
        raise Unavailable(model, error) from error
    return Path(str(fetching.result()))
