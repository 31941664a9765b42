"""A host's way to the client's book."""

from __future__ import annotations

import concurrent.futures
import itertools
from collections.abc import Callable

from parsearch.book.client import BookMessage, Question
from parsearch.book.proof import Proof
from parsearch.cluster.host_messages import BookAnswer, BookCall

_ANSWER_SECONDS = 2.0  # after which the worker goes on as if the book knew nothing


class RemoteBook:
    def __init__(self, post: Callable[[BookCall], None]) -> None:
        self._post, self._numbers = post, itertools.count()
        self._waiting: dict[int, concurrent.futures.Future[Proof | None]] = {}

    def send(self, assignment: int, message: BookMessage) -> Proof | None:
        """For the pool's threads."""
        call = BookCall(assignment, next(self._numbers), message)
        if not isinstance(message, Question):
            self._post(call)
            return None
        answer = self._waiting[call.number] = concurrent.futures.Future()
        self._post(call)
        try:
            return answer.result(_ANSWER_SECONDS)
        except TimeoutError:
            return None
        finally:
            del self._waiting[call.number]

    def on_answer(self, answer: BookAnswer) -> None:
        if waiting := self._waiting.get(answer.number):
            waiting.set_result(answer.proof)
