"""A project in a real database, whose runs happen in this process."""

import io
import json
import uuid

from sqlalchemy import select

from tests.samples import as_json
from webapp.audit.verify import verify
from webapp.batch.outputs import exports
from webapp.formats.types import InputFile
from webapp.store import batches, projects, sampling, tables
from webapp.store.history import overrides, samples, undo
from webapp.store.history.actions import Actor
from webapp.store.history.splitting import Splitter
from webapp.store.outcome import StoredOutcome
from webapp.store.runs import execute, queue

ANN = Actor("Ann")


def take_out(outcome, actor, record_id):
    splitter = Splitter(outcome, record_id)
    return overrides.split(outcome, actor, splitter.plan(splitter.without([record_id])))


class Bench:
    def __init__(self, store, project_id=None, kind="papers"):
        self.store = store
        if project_id is None:
            with store.database.write() as connection:
                project_id = projects.create(connection, uuid.uuid4().hex, kind)
        self.id = project_id

    def add(self, content, name="batch.json"):
        content = content if isinstance(content, bytes) else as_json(content)
        receipts = batches.upload(self.store, self.id, InputFile(name, io.BytesIO(content)), "Ann")
        self.work()
        return receipts

    def work(self):
        with self.store.work_lock(self.id):
            execute.work_on(self.store, self.id)

    def run_again(self):
        with self.store.write(self.id) as project:
            queue.add(project, "Run again")
        self.work()

    def do(self, override, *arguments):
        with self.store.write(self.id) as project:
            return override(StoredOutcome(project), ANN, *arguments)

    def judge_sampled(self, same):
        """Answer the next pair of the spot check."""
        pair, actor = self.see(sampling.next_pair), ANN._replace(place=samples.PLACE)
        with self.store.write(self.id) as project:
            outcome = StoredOutcome(project)
            return sampling.agree(outcome, actor, *pair) if same else overrides.decide_pair(outcome, actor, *pair, same)

    def edit(self, edit, *arguments):
        with self.store.write(self.id) as project:
            action = edit(project, ANN, *arguments)
        self.work()
        return action

    def undo(self, action):
        return self.edit(undo.set_standing, action, False)

    def redo(self, action):
        return self.edit(undo.set_standing, action, True)

    def see(self, look):
        with self.store.read(self.id) as project:
            return look(StoredOutcome(project))

    def clusters(self):
        return self.see(lambda outcome: [[member.id for member in one.members] for one in outcome.clusters()])

    def export(self, name):
        return self.see(lambda outcome: b"".join(exports(outcome.kind)[name].write(outcome)))

    def json(self, name="merged_results.json"):
        return json.loads(self.export(name))

    def differences(self):
        return verify(InputFile("log", io.BytesIO(self.export("dedup_log.json")))).differences

    def derived(self):
        """Every derived row of the current run, less the run's id."""

        def rows(outcome):
            found = [outcome.cluster_count]
            for table in (tables.decision, tables.membership, tables.cluster):
                query = select(table).where(outcome.owns(table)).order_by(table.c.id)
                found.append([row[1:] for row in outcome.connection.execute(query)])
            return found

        return self.see(rows)
