"""The module `queue`, where a game uses it only as a container."""

from __future__ import annotations

import heapq
import queue
from collections import deque
from queue import Empty, Full
from typing import Any

from parsearch.compiler.library.primitives import give_up
from parsearch.compiler.library.registry import fresh, replaces


@replaces(queue.Queue)
class Queue:
    queue: Any

    def __init__(self, maxsize: int = 0) -> None:
        self.maxsize, self.queue = maxsize, self._container()

    @fresh
    def _container(self) -> Any:
        return deque()

    def _put(self, item: Any) -> None:
        self.queue.append(item)

    def _get(self) -> Any:
        return self.queue.popleft()

    def qsize(self) -> int:
        return len(self.queue)

    def empty(self) -> bool:
        return not self.queue

    def full(self) -> bool:
        return 0 < self.maxsize <= len(self.queue)

    def put(self, item: Any, block: bool = True) -> None:
        if self.full():
            if block:
                give_up("put() on a full queue would wait for ever; test full() first")
            raise Full
        self._put(item)

    def get(self, block: bool = True) -> Any:
        if not self.queue:
            if block:
                give_up("get() from an empty queue would wait for ever; test empty() first")
            raise Empty
        return self._get()

    def put_nowait(self, item: Any) -> None:
        self.put(item, False)

    def get_nowait(self) -> Any:
        return self.get(False)


@replaces(queue.SimpleQueue)
class SimpleQueue(Queue):
    pass


@replaces(queue.LifoQueue)
class LifoQueue(Queue):
    def _get(self) -> Any:
        return self.queue.pop()

    @fresh
    def _container(self) -> Any:
        return []


@replaces(queue.PriorityQueue)
class PriorityQueue(Queue):
    @fresh
    def _container(self) -> Any:
        return []

    def _put(self, item: Any) -> None:
        heapq.heappush(self.queue, item)

    def _get(self) -> Any:
        return heapq.heappop(self.queue)
