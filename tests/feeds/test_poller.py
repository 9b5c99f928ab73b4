"""Many feeds at once."""

import asyncio
import threading
import time
from contextlib import ExitStack
from datetime import UTC, datetime

import psutil

from pipeline.config import Feed, Polling
from pipeline.feeds.gate import Gate
from pipeline.feeds.poller import Poller
from pipeline.records import Validators
from tests.loopback import Server, rss

BODY = rss("Acme up")


def with_poller(scenario, **polling):
    async def run():
        async with Poller(Polling(**polling)) as poller:
            return await scenario(
                lambda url: poller.poll(Feed(url=url), Validators(), datetime.now(UTC))
            )

    return asyncio.run(run())


def test_a_host_gets_no_more_than_its_limit_and_queueing_is_not_timed(server):
    inside, counts = set(), []

    def slow(request):
        inside.add(request.path)
        counts.append(len(inside))
        time.sleep(0.1)
        inside.remove(request.path)
        return BODY

    url = server.serve("/feed", slow)

    async def scenario(poll):
        return await asyncio.gather(*(poll(f"{url}?{number}") for number in range(24)))

    assert all(answer.entries for answer in with_poller(scenario, per_host=2, timeout=1))
    assert max(counts) == 2


def test_healthy_feeds_finish_while_a_hundred_on_their_host_hang(server):
    hung = server.serve("/hung", lambda _: server.stopping.wait() and BODY)
    healthy = server.serve("/healthy", BODY)

    async def scenario(poll):
        waiting = [asyncio.create_task(poll(hung)) for _ in range(100)]
        answers = await asyncio.gather(*(poll(healthy) for _ in range(50)))
        assert not any(task.done() for task in waiting)
        for task in waiting:
            task.cancel()
        await asyncio.wait(waiting)
        assert all(task.cancelled() for task in waiting)
        return [*answers, await poll(healthy)]

    assert all(answer.entries for answer in with_poller(scenario, timeout=60))


def test_stalled_requests_stop_at_the_ceiling_and_give_their_places_back():
    async def scenario():
        gate, inside, full, released = Gate(2, 5, 0.01), [], asyncio.Event(), asyncio.Event()

        async def request():
            async with gate.place() as place:
                with place.timed():
                    inside.append(place)
                    if len(inside) == 5:
                        full.set()
                    await released.wait()

        tasks = [asyncio.create_task(request()) for _ in range(9)]
        await full.wait()
        await asyncio.sleep(0.1)
        assert len(inside) == 5
        released.set()
        await asyncio.gather(*tasks)
        assert (len(inside), gate.stalled) == (9, 0)

    asyncio.run(scenario())


def test_retry_after_leaves_the_whole_host_alone_until_then(server):
    busy = server.serve("/busy", status=429, headers={"Retry-After": 1})
    neighbour = server.serve("/neighbour", BODY)

    async def scenario(poll):
        asked, queued = await asyncio.gather(poll(busy), poll(neighbour))
        assert asked.retry_after == 1 and 0 < queued.retry_after <= 1
        assert len(server.requests) == 1
        assert (await poll(elsewhere.serve("/feed", BODY))).entries
        await asyncio.sleep(queued.retry_after + 0.01)
        assert (await poll(neighbour)).entries

    with Server() as elsewhere:
        with_poller(scenario, per_host=1)


def test_a_connection_is_reused(server):
    threads = set()
    url = server.serve("/feed", lambda _: threads.add(threading.current_thread()) or BODY)

    async def scenario(poll):
        for _ in range(3):
            await poll(url)

    with_poller(scenario)
    assert len(threads) == 1


def test_idle_connections_do_not_grow_with_the_hosts():
    def open_to(servers):
        ports = {server.server_port for server in servers}
        connections = psutil.Process().net_connections()
        return sum(bool(each.raddr) and each.raddr.port in ports for each in connections)

    async def scenario(poll):
        await asyncio.gather(*(poll(server.serve("/feed", BODY)) for server in servers))
        return open_to(servers)

    with ExitStack() as stack:
        servers = [stack.enter_context(Server()) for _ in range(40)]
        assert with_poller(scenario) == 32
        assert open_to(servers) == 0
