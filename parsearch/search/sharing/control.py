"""A worker's control block: the words of shared memory through which it is steered and watched.

Each word has one writer at a time, so no lock is needed.
"""

# Written by the engine
JOB = 0  # the job to work on; any other number stops the search
TEAM = 1  # nonzero while other workers have the same job

# Written by the worker, apart from those, so that no cache line has both
COUNTED_JOB = 8  # the job that the words in OF_ONE_JOB describe
NODES = 9
EVALUATIONS = 10
CUTS = 11  # how often another worker's bound ended a subtree early
ROOT_MOVE = 12  # the code of the root move being searched
REPLY = 13  # and of the reply to it
DEPTH = 14
ADOPTED = 15  # how many bounds it has taken over from other workers
SPECULATION = 16  # nodes; see waste.py
DUPLICATES = 17
TIE_NODES = 18  # spent on finding the first of equal root moves
SHARED_NODES = 19
NEWS = 20  # records that it has taken from the stream
REPORTS = 21  # that it has sent before its last. The engine sets this to 0 while the worker is idle

OF_ONE_JOB = range(NODES, NEWS + 1)

CONTROL_WORDS = 32
