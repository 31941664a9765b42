from parsearch.cluster import letters
from parsearch.cluster.roster import BATCH, Roster
from parsearch.parallel.job import Effort, Job
from parsearch.search.query import Query, Report

ANSWER = Report(3, (), final=True)


def roster_of(jobs, nodes=None, **sizes):
    roster = Roster()
    for address, size in sizes.items():
        roster.add_host(address, size)
    jobs = [Job("key", b"game", b"", Query(nodes=nodes), seconds=None, eager=False) for _ in range(jobs)]
    for job in jobs:
        roster.submit(job)
    return roster, jobs


def those(kind, items):
    return [item for item in items if isinstance(item, kind)]


def answer(roster, assignment, report=ANSWER, nodes=10):
    roster.hear(letters.News(assignment.stint, report, Effort(nodes, 0, 0.1), is_last=True))


def test_batches_are_bounded_and_each_position_goes_to_one_host():
    roster, _ = roster_of(1000, a=1, b=3)
    post = roster.letters()
    dealt = {address: those(letters.Assignment, items) for address, items in post.items()}
    assert (len(dealt["a"]), len(dealt["b"])) == (BATCH, 3 * BATCH)
    assert len({assignment.job for assignment in dealt["a"] + dealt["b"]}) == 4 * BATCH
    assert len(those(letters.Game, post["a"])) == 1
    assert not those(letters.Sharing, post["a"] + post["b"])
    assert roster.letters() == {}


def test_an_idle_host_takes_over_queued_positions_and_then_helps_with_the_running_one():
    roster, jobs = roster_of(3, a=1)
    running, *queued = those(letters.Assignment, roster.letters()["a"])
    roster.add_host("b", 1)
    for assignment in queued:
        post = roster.letters()
        (taken,) = those(letters.Assignment, post["b"])
        assert taken.job == assignment.job and post["a"] == [letters.Recall(assignment.stint)]
        answer(roster, assignment, report=None, nodes=0)
        answer(roster, taken)
    assert [job.is_over for job in jobs] == [False, True, True]
    post = roster.letters()
    assert post["a"] == [letters.Newcomer("b", running.job), letters.Sharing(True)]
    (helping,) = those(letters.Assignment, post["b"])

    answer(roster, helping, nodes=5)
    assert letters.Recall(running.stint) in roster.letters()["a"]
    answer(roster, running, report=None, nodes=70)
    assert (jobs[0].last.report, jobs[0].last.effort.nodes) == (ANSWER, 75)


def test_a_helper_leaves_for_a_new_position():
    roster, _ = roster_of(1, a=1, b=1)
    (helping,) = those(letters.Assignment, roster.letters()["b"])
    _, (later,) = roster_of(1)
    roster.submit(later)
    post = roster.letters()
    assert letters.Recall(helping.stint) in post["b"]
    assert [assignment.job for assignment in those(letters.Assignment, post["b"])] == [later.number]
    assert post["a"] == [letters.Sharing(False)]


def test_a_dead_hosts_share_of_nodes_goes_to_another():
    roster, (job,) = roster_of(1, nodes=400, a=1, b=3)
    first, second = (those(letters.Assignment, items)[0] for items in roster.letters().values())
    assert (first.query.nodes, second.query.nodes) == (100, 300)
    roster.remove_host("a")
    answer(roster, second, report=None, nodes=300)
    post = roster.letters()["b"]
    (rest,) = those(letters.Assignment, post)
    assert letters.Departure("a") in post and rest.query.nodes == 100 and not job.is_over
    answer(roster, rest, report=None, nodes=100)
    assert job.last.effort.nodes == 400
