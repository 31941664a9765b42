"""A toy root algorithm, of which nothing in the package knows."""

from __future__ import annotations

from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.constants import LEGAL
from parsearch.search.driver import RootAlgorithm
from parsearch.search.query import Report


class LineCount(RootAlgorithm):
    """Counts the lines of a length, and the games that end on the way."""

    endings: int

    def answer(self, kernel, query):
        self.endings = 0
        lines = kernel.run(self.count_from_root, query.depth)
        yield Report(query.depth, (), True, product=(lines, self.endings, type(kernel).__name__))

    @entry_point
    def count_from_root(self, depth: int) -> int:
        return self.count(self.searcher.root, depth)

    @out_of_line
    def count(self, node, depth: int) -> int:
        if depth == 0:
            return 1
        if node.result() is not None:
            self.endings += 1
            return 0
        node.generate(LEGAL)
        lines = 0
        for index in range(node.count):
            node.pick(index)
            lines += self.count(node.descend(), depth - 1)
            node.ascend()
        return lines
