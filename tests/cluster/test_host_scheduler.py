from parsearch.cluster.host_messages import Assign, Cancel, Game, PeerJoined, PeerLeft, Sharing, Update
from parsearch.cluster.host_scheduler import BATCH, HostScheduler
from parsearch.parallel.job import Effort, Job
from parsearch.search.query import Query, Report

ANSWER = Report(3, (), final=True)


def scheduler_of(jobs, nodes=None, **sizes):
    scheduler = HostScheduler()
    for address, size in sizes.items():
        scheduler.add_host(address, size)
    jobs = [Job("key", b"game", b"", Query(nodes=nodes), seconds=None, eager=False) for _ in range(jobs)]
    for job in jobs:
        scheduler.submit(job)
    return scheduler, jobs


def those(kind, items):
    return [item for item in items if isinstance(item, kind)]


def answer(scheduler, address, order, report=ANSWER, nodes=10):
    scheduler.on_update(address, Update(order.assignment, report, Effort(nodes, 0, 0.1), is_last=True))


def progress(scheduler, address, order, nodes):
    scheduler.on_update(address, Update(order.assignment, None, Effort(nodes, 0, 0.1)))


def test_batches_are_bounded_and_each_position_goes_to_one_host():
    scheduler, _ = scheduler_of(1000, a=1, b=3)
    sent = scheduler.schedule()
    dealt = {address: those(Assign, items) for address, items in sent.items()}
    assert (len(dealt["a"]), len(dealt["b"])) == (BATCH, 3 * BATCH)
    assert len({order.job for order in dealt["a"] + dealt["b"]}) == 4 * BATCH
    assert len(those(Game, sent["a"])) == 1
    assert not those(Sharing, sent["a"] + sent["b"])
    assert scheduler.schedule() == {}


def test_an_idle_host_takes_over_queued_positions_and_then_helps_with_the_running_one():
    scheduler, jobs = scheduler_of(3, a=1)
    running, *queued = those(Assign, scheduler.schedule()["a"])
    scheduler.add_host("b", 1)
    for order in queued:
        sent = scheduler.schedule()
        (taken,) = those(Assign, sent["b"])
        assert taken.job == order.job and sent["a"] == [Cancel(order.assignment)]
        answer(scheduler, "a", order, report=None, nodes=0)
        answer(scheduler, "b", taken)
    assert [job.is_over for job in jobs] == [False, True, True]
    sent = scheduler.schedule()
    assert sent["a"] == [PeerJoined("b", running.job), Sharing(peers=1)]
    (helping,) = those(Assign, sent["b"])

    answer(scheduler, "b", helping, nodes=5)
    assert Cancel(running.assignment) in scheduler.schedule()["a"]
    answer(scheduler, "a", running, report=None, nodes=70)
    assert (jobs[0].last.report, jobs[0].last.effort.nodes) == (ANSWER, 75)


def test_a_helper_leaves_for_a_new_position():
    scheduler, _ = scheduler_of(1, a=1, b=1)
    (helping,) = those(Assign, scheduler.schedule()["b"])
    _, (later,) = scheduler_of(1)
    scheduler.submit(later)
    sent = scheduler.schedule()
    assert Cancel(helping.assignment) in sent["b"]
    assert [order.job for order in those(Assign, sent["b"])] == [later.number]
    assert sent["a"] == [Sharing(peers=0)]


def test_a_dead_hosts_share_of_nodes_goes_to_another():
    scheduler, (job,) = scheduler_of(1, nodes=400, a=1, b=3)
    first, second = (those(Assign, items)[0] for items in scheduler.schedule().values())
    assert (first.query.nodes, second.query.nodes) == (100, 300)
    scheduler.remove_host("a")
    answer(scheduler, "b", second, report=None, nodes=300)
    sent = scheduler.schedule()["b"]
    (rest,) = those(Assign, sent)
    assert PeerLeft("a") in sent and rest.query.nodes == 100 and not job.is_over
    answer(scheduler, "b", rest, report=None, nodes=100)
    assert job.last.effort.nodes == 400


def test_a_stalled_host_loses_the_rest_of_its_nodes_and_gets_no_work_until_it_answers():
    scheduler, (job,) = scheduler_of(1, nodes=400, a=1, b=1)
    first, second = (those(Assign, items)[0] for items in scheduler.schedule().values())
    progress(scheduler, "a", first, nodes=50)
    answer(scheduler, "b", second, report=None, nodes=200)
    for _ in range(3):
        progress(scheduler, "a", first, nodes=50)
        scheduler.watch_progress(1)
    sent = scheduler.schedule()
    (rest,) = those(Assign, sent["b"])
    assert Cancel(first.assignment) in sent["a"] and rest.query.nodes == 150
    answer(scheduler, "b", rest, report=None, nodes=150)
    assert job.last.effort.nodes == 400

    scheduler.submit(*scheduler_of(1)[1])
    assert scheduler.schedule().keys() == {"b"}
    answer(scheduler, "a", first, report=None, nodes=50)
    assert those(Assign, scheduler.schedule()["a"])


def test_a_stalled_hosts_positions_go_to_a_busy_host_too():
    scheduler, _ = scheduler_of(6, a=1, b=1)
    stuck, (running, *_) = (those(Assign, items) for items in scheduler.schedule().values())
    for nodes in range(1, 4):
        progress(scheduler, "b", running, nodes)
        scheduler.watch_progress(1)
    assert [order.job for order in those(Assign, scheduler.schedule()["b"])] == [order.job for order in stuck]


def test_a_slow_job_gets_twice_as_long_each_time():
    scheduler, _ = scheduler_of(1, nodes=1, a=1, b=1)
    (order,) = those(Assign, scheduler.schedule()["a"])
    for holder, other, seconds in ("a", "b", 3), ("b", "a", 6), ("a", "b", 12):
        scheduler.watch_progress(seconds - 1)
        assert scheduler.schedule() == {}
        scheduler.watch_progress(1)
        sent = scheduler.schedule()
        answer(scheduler, holder, order, report=None, nodes=0)
        (order,) = those(Assign, sent[other])


def test_hosts_that_are_all_slow_keep_their_work():
    scheduler, _ = scheduler_of(1, nodes=400, a=1, b=1)
    scheduler.schedule()
    scheduler.watch_progress(1000)
    assert scheduler.schedule() == {}
