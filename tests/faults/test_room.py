"""A disk of a given size: its free space is reported as what the database has left of it."""

import io
import random
import shutil
from types import SimpleNamespace

import pytest

from tests.samples import as_json, paper
from tests.store.bench import Bench
from webapp.common.errors import StorageError
from webapp.formats.types import InputFile
from webapp.store import batches, projects, transfer
from webapp.store.database import SPARE_BYTES
from webapp.store.folder import Store
from webapp.store.history import overrides

MB = 1 << 20


class Disk:
    def __init__(self, folder):
        self.folder, self.size, self.least_free = folder, 1000 * MB, 1000 * MB

    def used(self):
        return sum(path.stat().st_size for path in self.folder.glob("twinsift.sqlite*"))

    def usage(self, path):
        if path and not path.is_relative_to(self.folder):
            return SimpleNamespace(free=1000 * MB)
        free = self.size - self.used()
        self.least_free = min(self.least_free, free)
        return SimpleNamespace(free=free)


@pytest.fixture
def disk(tmp_path, monkeypatch):
    disk = Disk(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", disk.usage)
    return disk


@pytest.fixture
def bench(disk):
    bench = Bench(Store.open(disk.folder))
    bench.add([paper(0), paper(1)])
    bench.store.database.tidy()
    return bench


def upload(bench, content):
    batches.upload(bench.store, bench.id, InputFile("large.json", io.BytesIO(content)), "Ann")


def test_an_upload_stops_before_the_disk_is_full_and_gives_its_room_back(disk, bench):
    before = disk.used()
    disk.size = before + 30 * MB
    with pytest.raises(StorageError, match="disk is full"):
        upload(bench, random.Random(1).randbytes(40 * MB))
    assert disk.least_free > 0
    assert disk.used() < before + MB
    bench.add([paper(2)])
    assert len(bench.clusters()) == 3


def test_a_run_stops_before_the_disk_is_full_and_gives_its_room_back(disk, bench):
    upload(bench, as_json([paper(0, abstract=f"{n} " + "mud " * 700) for n in range(8000)]))
    before = disk.used()
    disk.size = before + 22 * MB
    with pytest.raises(StorageError, match="disk is full"):
        bench.work()
    assert disk.least_free > 0
    assert disk.used() < before + MB
    assert bench.clusters() == [[1], [2]]


def test_when_another_program_fills_the_disk_there_is_room_to_decide_and_to_delete(disk, bench):
    disk.size = disk.used()
    bench.do(overrides.decide_pair, 1, 2, True)
    assert disk.usage(None).free > SPARE_BYTES - MB
    with bench.store.write(bench.id) as project:
        projects.delete(project)
    bench.work()
    assert disk.usage(None).free > SPARE_BYTES - MB


def test_a_refused_upload_leaves_the_room_that_is_kept_for_decisions(disk, bench):
    disk.size = disk.used() + 12 * MB
    with pytest.raises(StorageError, match="disk is full"):
        upload(bench, random.Random(1).randbytes(20 * MB))
    bench.store.database.tidy()
    disk.size = disk.used()
    bench.do(overrides.decide_pair, 1, 2, True)
    assert disk.usage(None).free > SPARE_BYTES - MB


def test_a_project_on_a_full_disk_can_be_backed_up_to_another(disk, bench, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    disk.size = disk.used()
    content = b"".join(transfer.export_project(bench.store, bench.id, other))
    assert list(other.iterdir()) == []
    store = Store.open(other)
    (copy,) = transfer.import_projects(store, InputFile("copy.twinsift", io.BytesIO(content)))
    assert Bench(store, copy).clusters() == [[1], [2]]


def test_starting_on_a_full_disk_makes_the_room_that_sqlite_needs_to_read(disk, bench):
    bench.store.database.close()
    disk.size = disk.used()
    Store.open(disk.folder)
    assert disk.usage(None).free > SPARE_BYTES - MB
