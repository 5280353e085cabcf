"""Follows the dashboard's links and sends its forms through Flask's test client, as a browser without scripts would.

Runs happen in this process, as soon as a form has asked for one. What needs scripts, keys or layout is in `browser`.
"""

import io
import json
import re
from itertools import count
from urllib.parse import urlencode, urljoin, urlsplit

from lxml import html
from werkzeug.datastructures import MultiDict

from tests.results import ReadsResults
from tests.store.bench import Bench
from webapp.store.runs import queue

_numbers = count(1)


def words(element):
    return " ".join(element.text_content().split())


def select(element, selector):
    """Of CSS, it knows tags, ids, classes, descendants and children."""
    path = "."
    for child, tag, mark, name in re.findall(r"(> )?(?=\S)(\w*)([#.]?)([\w-]*)", selector):
        tests = {"": "", "#": f"[@id='{name}']", ".": f"[contains(concat(' ', @class, ' '), ' {name} ')]"}
        path += f"{'/' if child else '//'}{tag or '*'}{tests[mark]}"
    return element.xpath(path)


def only(elements, text=""):
    found = [one for one in elements if text.lower() in words(one).lower()]
    assert len(found) == 1, f"{len(found)} of these have “{text}”: {[words(one) for one in elements]}"
    return found[0]


class Refused(AssertionError):
    def __init__(self, page):
        super().__init__(words(select(html.fromstring(page), "main p")[0]))


class Visitor(ReadsResults):
    def __init__(self, app):
        self.client, self.store = app.test_client(), app.extensions["store"]
        self.project, self.url, self.page, self._files = "", "/", None, {}

    def start_with(self, files, kind="papers"):
        """Ends on the new project's page of files."""
        self._send("/projects", {"name": f"Project {next(_numbers)}", "kind": kind})
        self.upload(files)

    def go(self, url):
        reply = self.client.get(urljoin(self.url, url), follow_redirects=True)
        assert reply.status_code == 200, reply.text
        self.url, self.page, self._files = reply.request.url, html.fromstring(reply.text), {}
        if project := re.search(r"/projects/\d+", self.url):
            self.project = project[0]

    def open(self, path):
        self.go(self.project + path)

    def post(self, path, **form):
        self._send(self.project + path, form)

    def _send(self, url, form):
        reply = self.client.post(urljoin(self.url, url), data=form, headers={"Referer": self.url})
        if reply.status_code == 400:
            raise Refused(reply.text)
        if reply.status_code == 200:
            # A few forms are answered at once, with a page or a file.
            self.page = html.fromstring(reply.text) if reply.mimetype == "text/html" else self.page
            return
        assert reply.status_code == 303, reply.text
        self.work()
        self.go(reply.location)

    def work(self):
        with self.store.database.read() as connection:
            waiting = queue.projects_with_work(connection)
        for project_id in waiting:
            Bench(self.store, project_id).work()

    def find(self, selector, text=""):
        return only(select(self.page, selector), text)

    def text(self, selector):
        return words(self.find(selector))

    def texts(self, selector):
        return [words(one) for one in select(self.page, selector)]

    def row(self, text):
        return only(select(self.page, ".rows > li") + select(self.page, ".items > li"), text)

    def _named(self, tag, name, within=None):
        return only(select(self.find("main") if within is None else within, tag), name)

    def follow(self, name, within=None):
        self.go(self._named("a", name, within).get("href"))

    def tab(self, name):
        """Go to a step or a tool. A step's name follows its number."""
        links = self.page.xpath("//nav[@aria-label='Project']//a")
        (link,) = [one for one in links if re.match(rf"[\W\d]*{name}", words(one))]
        self.go(link.get("href"))

    def _control(self, label):
        def name(control):
            labels = control.xpath("ancestor::label | //label[@for=$id]", id=control.get("id", ""))
            texts = (text for one in labels for text in one.xpath(".//text()[not(ancestor::select)]"))
            return control.get("aria-label") or " ".join("".join(texts).split())

        controls = self.page.xpath("//input | //select | //textarea")
        found = [one for one in controls if name(one).startswith(label)]
        assert len(found) == 1, f"{len(found)} of these begin with “{label}”: {list(map(name, controls))}"
        return found[0]

    def fill(self, label, value):
        """A box takes True or False, a list one of its options, and a file's field a dictionary of files."""
        control = self._control(label)
        if isinstance(value, dict):
            self._files[control] = value
        elif isinstance(value, bool):
            control.checked = value
        else:
            control.value = value

    def press(self, name, within=None):
        self.click(self._named("button", name, within))

    def click(self, button):
        assert "disabled" not in button.attrib
        self._submit(self._form_of(button), button)

    def try_to_click(self, button):
        """Returns the message with which the form was refused, if it was."""
        try:
            self.click(button)
        except Refused as refusal:
            return str(refusal)
        return ""

    def upload(self, files):
        field = self.find("#choose-files")
        self._files[field] = files
        self._submit(self._form_of(field), field)

    def _form_of(self, control):
        return self.find(f"#{name}") if (name := control.get("form")) else next(control.iterancestors("form"), None)

    def _submit(self, form, sender):
        values = []
        for control in self.page.xpath("//input[@name] | //select[@name] | //textarea[@name] | //button[@name]"):
            if self._form_of(control) is not form or "disabled" in control.attrib:
                continue
            if control.tag == "button":
                values += [(control.get("name"), control.get("value", ""))] * (control is sender)
            elif control.get("type") == "file":
                files = self._files.get(control, {})
                values += [(control.name, (io.BytesIO(content), name)) for name, content in files.items()]
            elif control.get("type") not in ("checkbox", "radio") or control.checked:
                values.append((control.name, control.value or ""))
        url = sender.get("formaction") or form.get("action") or self.url
        if form.method == "POST":
            self._send(url, MultiDict(values))
        else:
            self.go(f"{urlsplit(url).path}?{urlencode(values)}")

    def undo(self):
        self.press("Undo", self.find("#messages"))

    def get(self, path):
        reply = self.client.get(urljoin(self.url, path))
        assert reply.status_code == 200, reply.text
        return reply

    def download(self, name):
        return self.get(self._named("a", name).get("href")).data

    def log(self):
        return json.loads(self.get(f"{self.project}/export/dedup_log.json").data)
