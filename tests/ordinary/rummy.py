"""An open-handed card game of sets: Counters for hands, a deque for the deck, and tagged moves with match."""

import random
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import IntEnum

import parsearch


class Good(IntEnum):
    LEATHER = 1
    SPICE = 2
    CLOTH = 3
    SILVER = 5
    GOLD = 6


@dataclass
class Player:
    name: str
    hand: Counter = field(default_factory=Counter)
    points: int = 0

    def sell(self, good, count):
        self.hand -= Counter({good: count})
        self.points += good * count + (count - 1) ** 2


class Rummy(parsearch.Board):
    scored = True
    HAND_LIMIT = 5

    def __init__(self, seed=7):
        cards = list(Good) * 6
        random.Random(seed).shuffle(cards)
        self.deck = deque(cards)
        self.market = [self.deck.popleft() for _ in range(4)]
        self.players = [Player("Ann"), Player("Bob")]
        self.turn = 0

    @property
    def current(self):
        return self.players[self.turn]

    def legal_moves(self):
        hand = self.current.hand
        moves = [("burn",)]
        if hand.total() < self.HAND_LIMIT:
            moves += [("take", good) for good in sorted(set(self.market))]
        for good, count in sorted(hand.items()):
            moves.extend(("sell", good, n) for n in range(2 if good >= Good.SILVER else 1, count + 1))
        return moves

    def play(self, move):
        match move:
            case ("take", good):
                self.market.remove(good)
                self.current.hand[good] += 1
                self.market.append(self.deck.popleft())
            case ("sell", good, count):
                self.current.sell(good, count=count)
            case ("burn",):
                self.deck.rotate(-1)
                self.deck.popleft()
            case _:
                raise ValueError(f"unknown move {move!r}")
        self.market.sort(reverse=True)
        self.turn = 1 - self.turn

    def outcome(self):
        if self.deck:
            return None
        return self.current.points - self.players[1 - self.turn].points

    def evaluate(self):
        worth = []
        for player in self.players:
            best = player.hand.most_common(1)
            worth.append(player.points + 0.5 * sum(player.hand.elements()) + (best[0][1] if best else 0))
        return worth[self.turn] - worth[not self.turn]
