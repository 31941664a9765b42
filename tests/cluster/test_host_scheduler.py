from parsearch.cluster import host_messages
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


def answer(scheduler, order, report=ANSWER, nodes=10):
    scheduler.on_update(host_messages.Update(order.assignment, report, Effort(nodes, 0, 0.1), is_last=True))


def test_batches_are_bounded_and_each_position_goes_to_one_host():
    scheduler, _ = scheduler_of(1000, a=1, b=3)
    sent = scheduler.schedule()
    dealt = {address: those(host_messages.Assign, items) for address, items in sent.items()}
    assert (len(dealt["a"]), len(dealt["b"])) == (BATCH, 3 * BATCH)
    assert len({order.job for order in dealt["a"] + dealt["b"]}) == 4 * BATCH
    assert len(those(host_messages.Game, sent["a"])) == 1
    assert not those(host_messages.Sharing, sent["a"] + sent["b"])
    assert scheduler.schedule() == {}


def test_an_idle_host_takes_over_queued_positions_and_then_helps_with_the_running_one():
    scheduler, jobs = scheduler_of(3, a=1)
    running, *queued = those(host_messages.Assign, scheduler.schedule()["a"])
    scheduler.add_host("b", 1)
    for order in queued:
        sent = scheduler.schedule()
        (taken,) = those(host_messages.Assign, sent["b"])
        assert taken.job == order.job and sent["a"] == [host_messages.Cancel(order.assignment)]
        answer(scheduler, order, report=None, nodes=0)
        answer(scheduler, taken)
    assert [job.is_over for job in jobs] == [False, True, True]
    sent = scheduler.schedule()
    assert sent["a"] == [host_messages.PeerJoined("b", running.job), host_messages.Sharing(True)]
    (helping,) = those(host_messages.Assign, sent["b"])

    answer(scheduler, helping, nodes=5)
    assert host_messages.Cancel(running.assignment) in scheduler.schedule()["a"]
    answer(scheduler, running, report=None, nodes=70)
    assert (jobs[0].last.report, jobs[0].last.effort.nodes) == (ANSWER, 75)


def test_a_helper_leaves_for_a_new_position():
    scheduler, _ = scheduler_of(1, a=1, b=1)
    (helping,) = those(host_messages.Assign, scheduler.schedule()["b"])
    _, (later,) = scheduler_of(1)
    scheduler.submit(later)
    sent = scheduler.schedule()
    assert host_messages.Cancel(helping.assignment) in sent["b"]
    assert [order.job for order in those(host_messages.Assign, sent["b"])] == [later.number]
    assert sent["a"] == [host_messages.Sharing(False)]


def test_a_dead_hosts_share_of_nodes_goes_to_another():
    scheduler, (job,) = scheduler_of(1, nodes=400, a=1, b=3)
    first, second = (those(host_messages.Assign, items)[0] for items in scheduler.schedule().values())
    assert (first.query.nodes, second.query.nodes) == (100, 300)
    scheduler.remove_host("a")
    answer(scheduler, second, report=None, nodes=300)
    sent = scheduler.schedule()["b"]
    (rest,) = those(host_messages.Assign, sent)
    assert host_messages.PeerLeft("a") in sent and rest.query.nodes == 100 and not job.is_over
    answer(scheduler, rest, report=None, nodes=100)
    assert job.last.effort.nodes == 400
