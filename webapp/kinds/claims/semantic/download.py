"""Finds a model's folder: the one that was named, the copy on this machine, or a new download."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from webapp.engine.types import Progress

# Only safetensors weights are fetched, since the older format can run code.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}
_REPORT_SECONDS = 0.2
_FETCH = """
import json, sys
from huggingface_hub import snapshot_download
try:
    print(json.dumps([snapshot_download(sys.argv[1], **json.loads(sys.argv[2])), ""]))
except Exception as error:
    print(json.dumps(["", str(error) or type(error).__name__]))
"""


class ModelUnavailable(Exception):
    def __init__(self, model: str, cause: object) -> None:
        first_line = (str(cause).strip() or type(cause).__name__).splitlines()[0].rstrip(".")
        super().__init__(f"The model {model} could not be loaded: {first_line}.")
        self.model = model


def locate(model: str, progress: Progress) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder
    if folder.is_absolute() or model.startswith("."):
        raise ModelUnavailable(model, "there is no such folder")
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(model, local_files_only=True, **_FILES))
        if any(folder.glob("*.safetensors")):
            return folder
    return _download(model, progress)


def _download(model: str, progress: Progress) -> Path:
    """Download the model in a process of its own, which a cancelled run can end at once."""
    from huggingface_hub import constants

    blobs = Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "blobs")
    command = [sys.executable, "-P", "-c", _FETCH, model, json.dumps(_FILES)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8") as child:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    printed, _ = child.communicate(timeout=_REPORT_SECONDS)
                    break
                with suppress(FileNotFoundError):  # A blob is renamed when it is complete.
                    megabytes = sum(blob.stat().st_size for blob in blobs.glob("*")) >> 20
                    progress(f"Downloading {model} (once): {megabytes} MB", 0, 0)
        finally:
            child.kill()
    folder, error = json.loads(printed) if printed else ("", "the download stopped")
    if not folder:
        raise ModelUnavailable(model, error)
    return Path(folder)
