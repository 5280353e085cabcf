"""Records, stores and options for the judges' tests."""

from webapp import kinds
from webapp.audit.batches import Batch
from webapp.audit.searches import Search
from webapp.batch.inputs import Inputs
from webapp.engine.types import Record
from webapp.judges.asking import ask
from webapp.judges.options import JudgeOptions

PAPERS = kinds.get("papers")
KEYS = {"deepseek": "sk-deep-0123456789", "anthropic": "sk-ant-9876543210", "openai": "sk-open-5555555555"}


class Memory:
    def __init__(self):
        self.answers = []

    def load(self):
        return list(self.answers)

    def save(self, answers):
        self.answers += answers


def paper(number, title=None, **fields):
    return Record(number, {"title": title or f"Study {number}", "year": "2020", "doi": "", **fields})


def inputs_of(records):
    return Inputs(list(records), [Batch(1, "input.json", "JSON", "", len(records), search=Search("input"))])


def pairs(count):
    return [(paper(2 * n + 1), paper(2 * n + 2)) for n in range(count)]


def judged(judge, count=3, store=None, **options):
    """The report and the stored answers."""
    store = store or Memory()
    options = {"backoff": 0.001, "timeout": 30, "model": "local" if judge == "openai" else ""} | options
    return ask(PAPERS, pairs(count), JudgeOptions(judge, **options), store), store.answers
