"""Takes the pictures in docs/pictures from the example project: `python -m benchmarks.pictures`.

It needs the extra `test`, and a Chromium as the browser tests do.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import ViewportSize, sync_playwright

from benchmarks.server import Server
from tests import chromium

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "pictures"
WIDTH = 1280


class Picture(NamedTuple):
    file: str
    page: str
    """The page's address within the project."""
    height: int


PICTURES = (
    Picture("overview.png", "/", 660),
    Picture("review.png", "/review", 640),
    Picture("check.png", "/check", 560),
    Picture("prepare.png", "/clusters", 600),
    Picture("report.png", "/report", 656),
)


def main(folder: Path = FOLDER) -> None:
    program = chromium.find()
    if not program:
        sys.exit("No Chromium was found. Run `python -m tests.chromium`, or set TWINSIFT_CHROMIUM to its path.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch, "data")) as server, sync_playwright() as driver:
        project = server.post("/projects/example").headers["Location"].removesuffix("/files")
        server.wait(project)
        browser = driver.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        page = browser.new_page(base_url=server.url, color_scheme="light", reduced_motion="reduce")
        page.goto(server.address)
        for picture in PICTURES:
            page.set_viewport_size(ViewportSize(width=WIDTH, height=picture.height))
            reply = page.goto(project + picture.page)
            if not (reply and reply.ok):
                sys.exit(f"The page {picture.page} did not open, so {picture.file} was not taken.")
            page.screenshot(path=folder / picture.file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.pictures", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER, help="default: docs/pictures")
    main(parser.parse_args().folder)
