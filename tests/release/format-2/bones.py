"""Games for easyAI, without a key of their own and with one."""

from easyAI import TwoPlayerGame


class Bones(TwoPlayerGame):
    def __init__(self, players, pile=10):
        self.players, self.pile, self.current_player = players, pile, 1

    def possible_moves(self):
        return [str(take) for take in (1, 2, 3) if take <= self.pile]

    def make_move(self, move):
        self.pile -= int(move)

    def is_over(self):
        return self.pile == 0

    def scoring(self):
        return -100 if self.is_over() else 0


class KeyedBones(Bones):
    def __init__(self, players, pile=10):
        super().__init__(players, pile)
        self.log = []

    def make_move(self, move):
        super().make_move(move)
        self.log.append(move)

    def ttentry(self):
        return self.pile
