"""The digests by which shared words are known and trusted."""

import hashlib

MASK_62 = (1 << 62) - 1
MASK_48 = (1 << 48) - 1
_HALF = (1 << 32) - 1


def keys_of(data: bytes) -> tuple[int, int]:
    """The two shared keys for whatever `data` identifies."""
    bits = int.from_bytes(hashlib.blake2b(data, digest_size=16).digest(), "little")
    return bits & MASK_62, bits >> 64 & MASK_48


def salt_of(job: int) -> int:
    """It keeps a job's shared keys and records apart from every other's."""
    return keys_of(b"%d" % job)[0]


def seal_of(first: int, second: int) -> int:
    """It takes each word in halves: a whole word's top bits would fall out of a product of 62 bits.

    It gives the same for Python's ints, compiled ints and NumPy's int64 arrays.
    """
    low = (first & _HALF) * 0x2545F4914F6CDD1D + (second & _HALF) * 0x1B873593CC9E2D51
    high = (first >> 32) * 0x3F58476D1CE4E5B9 + (second >> 32) * 0x14D049BB133111EB
    return (low + high) & MASK_62
