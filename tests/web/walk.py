"""Follows every link of a project and sends every form, each time from the same stored state."""

import copy
import re
import sqlite3
from collections import deque
from contextlib import closing
from urllib.parse import parse_qs, urljoin, urlsplit

from tests.web.visitor import Visitor, words
from webapp.store import outcome
from webapp.zotero import sending

# Other values than those of any record, for the fields that take only some. Any other gets a word added.
OTHER_VALUES = {
    "year": "1999",
    "year_from": "1999",
    "year_to": "2099",
    "doi": "10.5555/walked",
    "pmid": "90000099",
    "pmcid": "PMC9000099",
    "issn": "9999-9994",
    "isbn": "978-0-00-000099-6",
    "type": "dataset",
    "url": "https://example.org/walked",
    "authors": "Walker, Zoë",
    "editors": "Walker, Zoë",
}
ASKS_FOR_MORE = (
    "Tick at least one file|Tick a row first|Tick exactly two rows"
    "|Tick the box to confirm|A name cannot be empty|Say which column holds the title"
    "|The round cannot be closed before all its files are read|The update has searches of its own"
)
# What a change to one field may also change in its form.
FOLLOWERS = {"field.doi": {"field.url"}, "name": {"database"}}


class Walk(Visitor):
    def __init__(self, app, zotero):
        super().__init__(app)
        self.endpoints, self.submissions, self._zotero = set(), 0, zotero
        self.performs_runs = True
        self.files = {}
        """What to choose in each file field, by its name. The last word of its form's address may come first."""
        sending.set_port(self.store, zotero.port)
        self._routes = app.url_map.bind("localhost")

    def work(self):
        if self.performs_runs:
            super().work()
            with closing(self._connect()) as live:
                assert live.execute("SELECT error FROM run WHERE state = 'failed'").fetchall() == []

    def _kind_of(self, url, method="GET"):
        """Addresses of one kind differ only in their numbers and in the values of their query."""
        parts = urlsplit(urljoin(self.url, url))
        endpoint, arguments = self._routes.match(parts.path, method)
        return endpoint, *(one for one in arguments.values() if isinstance(one, str)), *sorted(parse_qs(parts.query))

    def everywhere(self, *starts):
        waiting, visited, sent = deque(starts), set(), set()
        insisted = set(starts)
        with closing(sqlite3.connect(":memory:")) as self._start, closing(self._connect()) as live:
            live.backup(self._start)
            while waiting:
                url = waiting.popleft()
                if url not in insisted and self._kind_of(url) in visited:
                    continue
                insisted.discard(url)
                visited.add(self._kind_of(url))
                self.endpoints.add(self._kind_of(url)[0])
                if self.get(url).mimetype != "text/html":
                    continue
                self.go(url)
                links = self.page.xpath("//a/@href | //img/@src | //details/@hx-get")
                waiting += [link for link in links if link.startswith(self.project + "/")]
                for position, sender in enumerate(self._senders()):
                    kind = self._kind_of_sending(sender)
                    if kind not in sent:
                        sent.add(kind)
                        self.endpoints.add(kind[0])
                        self._try(position)

    def _senders(self):
        return [one for one in self.page.xpath("//button[not(@type or @disabled)]") if self._form_of(one) is not None]

    def _fields(self, form):
        shown = self.page.xpath("//input[@name][not(@type='hidden')] | //select[@name] | //textarea[@name]")
        return [one for one in shown if self._form_of(one) is form and "disabled" not in one.attrib]

    def _kind_of_sending(self, sender):
        form = self._form_of(sender)
        hidden = {re.sub(r"\d+", "", name) for name in form.xpath(".//input[@type='hidden']/@name")}
        target = self._kind_of(form.get("action") or self.url, form.method)
        return *target, sender.get("value"), *sorted(hidden), *form.xpath(".//input[@name='place']/@value")

    def _try(self, position):
        """Send one form as it stands, and then with each of its fields changed in turn."""
        url, page, project = self.url, self.page, self.project
        names = [re.sub(r"\d+", "", one.name) for one in self._fields(self._form_of(self._senders()[position]))]
        for changed in [None, *sorted(map(names.index, set(names)))]:
            self.page = copy.deepcopy(page)
            try:
                self._send_once(self._senders()[position], changed)
            except AssertionError as error:
                error.add_note(f"On {url}: “{words(page.xpath('//title')[0])}”, sender {position}, field {changed}")
                raise
            self.url, self.page, self.project = url, page, project
            self._restore()

    def _send_once(self, sender, changed):
        form = self._form_of(sender)
        fields = self._fields(form)
        before, known_actions = _values(fields), self._actions()
        for field in fields:
            if field.get("type") == "file":
                self._files[field] = self.files.get(
                    f"{form.action.rpartition('/')[2]} {field.name}", self.files[field.name]
                )
            elif "required" in field.attrib and not field.value:
                _change(field)
        is_an_edit = bool(form.xpath(".//input[starts-with(@name, 'was.')]"))
        if changed is not None:
            _change(fields[changed])
        wanted = _values(fields)
        self.submissions += 1
        refusal = self.try_to_click(sender)
        made, told = self._actions()[len(known_actions) :], self.texts("#messages p")

        if refusal:
            # It asks for what the user has yet to give, and speaks of nothing that the page filled in itself.
            assert not is_an_edit and re.match(ASKS_FOR_MORE, refusal), refusal
            assert made == []
        elif is_an_edit and wanted == before:
            assert (made, told) == ([], ["Nothing changed."])
        elif is_an_edit:
            assert len(made) == 1
            self._expect_saved(fields[changed].name, before, wanted, form)
        # A message that offers to undo an action says what that action did.
        for undo in self.page.xpath("//*[@id='messages']//form") if made else []:
            summary = self._summary(*re.findall(r"/(\d+)", undo.action))
            assert words(undo.getprevious()).startswith(summary), (told, summary)
            assert summary in made, (summary, made)

    def _summary(self, project_id, action_id):
        with closing(self._connect()) as live:
            query = "SELECT summary FROM action WHERE project_id = ? AND id = ?"
            return live.execute(query, (project_id, action_id)).fetchone()[0]

    def _expect_saved(self, name, before, wanted, sent):
        (form,) = [one for one in self.page.forms if one.get("action") == sent.get("action") and name in one.inputs]
        now = _values(self._fields(form))
        assert now[name] == wanted[name]
        assert {other for other in before if now[other] != before[other]} <= {name, *FOLLOWERS.get(name, ())}

    def _connect(self):
        return sqlite3.connect(self.store.database.path)

    def _actions(self):
        with closing(self._connect()) as live:
            return [summary for (summary,) in live.execute("SELECT summary FROM action ORDER BY project_id, id")]

    def _restore(self):
        with closing(self._connect()) as live:
            self._start.backup(live)
        # It is keyed by the number of actions, which has just gone back.
        outcome._worked_out.clear()
        sending.set_port(self.store, self._zotero.port)


def _values(fields):
    values = {}
    for field in fields:
        value = field.checked if field.get("type") == "checkbox" else field.value
        values.setdefault(field.name, []).extend([value] if value else [])
    return values


def _change(field):
    kind, value = field.get("type") or field.get("inputmode"), field.value or ""
    if kind == "checkbox":
        field.checked = not field.checked
    elif field.tag == "select":
        field.value = next((one for one in reversed(field.value_options) if one != value), value)
    elif kind == "email":
        field.value = "walker@example.org"
    elif kind == "date":
        field.value = "2099-02-28"
    elif kind in ("number", "numeric") and field.name not in OTHER_VALUES:
        field.value = "0.42" if field.get("step") == "any" else str(abs(int(value or 8) - 1))
    elif kind != "file":
        field.value = OTHER_VALUES.get(field.name.removeprefix("field."), f"{' '.join(value.split())} walked".strip())
