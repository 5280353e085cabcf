from benchmarks.ledger import damage, query
from tests.faults.staging import finished_project, is_gone, last_run, papers, records_in, until
from webapp.store import tables
from webapp.store.runs import queue


def kill_worker(server):
    worker = server.worker()
    worker.kill()
    until(lambda: is_gone(worker))


def rows_left(server):
    names = [*tables.metadata.tables, "search"]
    return {name: count for name in names if (count := query(server, f'SELECT count(*) FROM "{name}"')[0][0])}


def test_a_dead_worker_is_replaced_and_its_run_starts_again(server):
    project = finished_project(server)
    with server.mid_run(project):
        kill_worker(server)
        assert records_in(server, project) == 100
    server.wait(project)
    assert last_run(server) == ("done", 2)
    assert records_in(server, project) == 160


def test_a_run_that_keeps_crashing_fails_with_a_message_and_can_be_run_again(server):
    project = finished_project(server)
    with server.mid_run(project):
        for _ in range(queue.MOST_ATTEMPTS):
            server.await_hold()
            kill_worker(server)
        server.wait(project)
    assert "stopped unexpectedly 5 times" in server.get(f"{project}/files").text
    assert records_in(server, project) == 100
    server.post(f"{project}/run")
    server.wait(project)
    assert records_in(server, project) == 160


def test_a_cancelled_run_leaves_the_results_before_it_and_none_of_its_own_rows(server):
    project = finished_project(server)
    with server.mid_run(project):
        server.post(f"{project}/run/cancel")
        assert "The run was cancelled" in server.get(f"{project}/files").text
    finished_project(server, "Next in the queue", size=10)
    assert records_in(server, project) == 100
    assert rows_left(server)["membership"] == 110


def test_overrides_and_undos_made_during_a_run_are_in_its_result(server):
    def clusters():
        return {record["ref"]: record["cluster"] for record in server.log(project)["records"]}

    project = finished_project(server)
    before = clusters()
    a, b, c, d = sorted(set(before.values()))[:4]
    duplicate = next(record for record, cluster in before.items() if cluster not in (record, a, b, c, d))
    server.post(f"{project}/pairs/{c}/{d}", verdict="same")
    earlier = server.log(project)["history"][-1]["id"]
    with server.mid_run(project):
        server.post(f"{project}/pairs/{a}/{b}", verdict="same")
        server.post(f"{project}/records/{duplicate}/take-out")
        server.post(f"{project}/history/{earlier}/undo")
    server.wait(project)
    after = clusters()
    assert len(after) == 160
    assert after[a] == after[b]
    assert after[c] != after[d]
    assert list(after.values()).count(after[duplicate]) == 1


def test_a_deleted_project_is_purged_and_gives_its_room_back(server):
    finished_project(server, "Stays")
    before = rows_left(server)
    project = finished_project(server, "Goes", size=3000)
    [(pages,)] = query(server, "PRAGMA page_count")
    server.post(f"{project}/delete", confirm="yes")
    assert server.get(f"{project}/files").status == 404
    until(lambda: rows_left(server) == before)
    until(lambda: query(server, "PRAGMA page_count")[0][0] < pages / 2)
    assert damage(server) == []


def test_a_project_deleted_during_its_run_is_purged(server):
    project = finished_project(server)
    with server.mid_run(project):
        server.post(f"{project}/delete", confirm="yes")
        assert server.upload(f"{project}/files", {"late.csv": papers(10)}).status == 404
    until(lambda: rows_left(server) == {})
    assert "Traceback" not in server.output
