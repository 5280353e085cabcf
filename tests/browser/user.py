"""What a person does in the dashboard. Each step waits until the page has answered."""

import re
from itertools import count
from pathlib import Path

from playwright.sync_api import expect

from tests.results import ReadsResults

PATIENCE = 45_000
_numbers = count(1)


def as_files(files):
    return [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]


class User(ReadsResults):
    def __init__(self, context, server):
        self.server, self.project, self.errors, self._refusals = server, "", [], []
        context.set_default_timeout(PATIENCE)
        # Chromium reports a CSP violation as a console error too.
        context.on("console", self._hear)
        context.on("weberror", lambda failure: self.errors.append(str(failure.error)))
        # The printed address leaves the access token as a cookie.
        context.request.get(server.address, max_redirects=0)
        self.page = context.new_page()

    def _hear(self, message):
        status = re.search(r"(?:status of|Status Error Code) (4\d\d)", message.text)
        if message.type == "error" and not (status and int(status[1]) in self._refusals):
            self.errors.append(f"{message.text} ({message.location['url']})")

    def expect_refusal(self, status):
        self._refusals.append(status)

    def start_with(self, files, kind="papers", name=""):
        """Set a project up without the browser, for tests of what comes after."""
        self.project = self.server.create(f"{name or 'Project'} {next(_numbers)}", kind)
        self.server.upload(f"{self.project}/files", files)
        self.server.wait(self.project, PATIENCE / 1000)
        return self.project

    def create(self, kind="papers"):
        self.page.goto("/")
        self.page.get_by_label("Project name").fill(f"Project {next(_numbers)}")
        if kind != "papers":
            self.page.get_by_text("Not papers?").click()
            self.page.get_by_label("What it holds").select_option(kind)
        self.page.get_by_role("button", name="Create project").click()
        self.arrive("**/files")

    def arrive(self, pattern):
        self.page.wait_for_url(pattern)
        self.project = re.search(r"/projects/\d+", self.page.url)[0]

    def open(self, path):
        self.page.goto(self.project + path)

    def follow(self, name, within=None, role="link"):
        """Click something that loads another page."""
        with self.page.expect_event("load"):
            (within or self.page.get_by_role("main")).get_by_role(role, name=name).click()

    def submit(self, name):
        self.follow(name, role="button")

    def tab(self, name):
        """Go to a step or a tool."""
        self.follow(re.compile(f"^{name}"), self.page.get_by_role("navigation", name="Project"))

    def post(self, act):
        with self.page.expect_response(lambda response: response.request.method == "POST"):
            act()
        expect(self.page.locator("form.htmx-request")).to_have_count(0)

    def press(self, name, within=None):
        """Press a button that changes something, and redraws the page in place."""
        self.post((within or self.page.get_by_role("main")).get_by_role("button", name=name).click)

    def key(self, key):
        self.post(lambda: self.page.keyboard.press(key))

    def undo(self):
        self.press("Undo", self.messages)

    def upload(self, files):
        self.post(lambda: self.page.locator("#choose-files").set_input_files(as_files(files)))

    def drop(self, *paths):
        """Drag files or folders from the disk, as the browser's own input and not as a scripted event."""
        box = self.page.locator("#upload").bounding_box()
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        drag = {"x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        session = self.page.context.new_cdp_session(self.page)
        for step in ("dragEnter", "dragOver"):
            session.send("Input.dispatchDragEvent", {"type": step, **drag})
        expect(self.page.locator("#upload")).to_contain_class("over")
        self.post(lambda: session.send("Input.dispatchDragEvent", {"type": "drop", **drag}))

    def wait_for_run(self):
        expect(self.page.locator("#run progress, .htmx-request")).to_have_count(0)

    def download(self, name, role="link"):
        with self.page.expect_download() as started:
            self.page.get_by_role(role, name=name).click()
        return Path(started.value.path()).read_bytes()

    def log(self):
        return self.server.log(self.project)

    def row(self, text):
        return self.page.locator(".rows > li, .items > li").filter(has_text=text)

    @property
    def messages(self):
        return self.page.locator("#messages")

    @property
    def heading(self):
        return self.page.get_by_role("heading", level=1)

    @property
    def outcome(self):
        return self.page.locator("#outcome")
