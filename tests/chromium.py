"""Finds a Chromium for the browser tests. Run as a program, it installs one if it may, or else says how."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# The headless shell has no window of its own to draw, and opens a page in a third of the time.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
    "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
)
PLAYWRIGHTS_OWN = (
    "from playwright.sync_api import sync_playwright\n"
    "with sync_playwright() as playwright: print(playwright.chromium.executable_path)"
)


def find() -> str | None:
    for candidate in (os.environ.get("TWINSIFT_CHROMIUM"), *map(shutil.which, NAMES), *PLACES):
        if candidate and Path(candidate).is_file():
            return candidate
    # Asked in another process, since the caller may already be inside Playwright.
    own = subprocess.run([sys.executable, "-c", PLAYWRIGHTS_OWN], capture_output=True, text=True).stdout.strip()
    return own if Path(own).is_file() else None


def install() -> None:
    if shutil.which("apt-get") and hasattr(os, "geteuid") and os.geteuid() == 0:
        quietly = {"env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, "stdout": subprocess.DEVNULL}
        subprocess.call(["apt-get", "update"], **quietly)
        for package in "chromium-headless-shell", "chromium":
            if subprocess.call(["apt-get", "install", "--yes", package], **quietly) == 0:
                break
    if not find():
        subprocess.call([sys.executable, "-m", "playwright", "install", "chromium"])


if __name__ == "__main__" and not find():
    print("The browser tests need Chromium. Installing it.", flush=True)
    install()
    if not find():
        sys.exit(
            "Chromium could not be installed, so the browser tests cannot run. Install Chrome or Chromium "
            "(on Debian: sudo apt-get install chromium-headless-shell), or set TWINSIFT_CHROMIUM to its path."
        )
