"""How much of the whole a run holds. A part must never pass for the whole."""

from collections.abc import Iterable, Mapping

from msgspec import Struct, field

from ..base.errors import counted


class Share(Struct, frozen=True):
    """How many of one suite's vectors a run holds."""

    vectors: int
    of: int | None
    """None where the suite was not counted."""


class Part(Struct, frozen=True):
    """What a run that is not whole says of itself."""

    text: str
    vectors: int
    of: int | None
    suites: dict[str, Share]


class Unread(Struct, frozen=True):
    """The configured suites that `--suite` or a PATH keeps a run from reading."""

    sizes: dict[str, int | None] = field(default_factory=dict[str, int | None])
    """The number of vectors in each, where that is known."""
    stand_ins: dict[str, str] = field(default_factory=dict[str, str])
    """For a PATH's suite, the configured suite that it replaces or is a piece of."""

    def added_to(self, read: Mapping[str, Share]) -> dict[str, Share]:
        """The shares of all suites, given those of the suites that were read."""
        shares = {name: share for name, share in read.items() if name not in self.stand_ins}
        for name, size in self.sizes.items():
            pieces = [share for piece, share in read.items() if self.stand_ins.get(piece) == name]
            in_pieces = sum(piece.of or 0 for piece in pieces)
            total = None if size is None else max(size, in_pieces)
            shares[name] = Share(sum(piece.vectors for piece in pieces), total)
        return shares


def joined_shares(shards: Iterable[Mapping[str, Share]]) -> dict[str, Share]:
    joined: dict[str, Share] = {}
    for name, share in (item for shares in shards for item in shares.items()):
        earlier = joined.get(name, Share(0, None))
        joined[name] = Share(earlier.vectors + share.vectors, earlier.of or share.of)
    return joined


def part_of(shares: Mapping[str, Share]) -> Part | None:
    """None for a run that holds every vector."""
    if all(share.vectors == share.of for share in shares.values()):
        return None
    vectors = sum(share.vectors for share in shares.values())
    known = sum(share.of or 0 for share in shares.values())
    uncounted = [share for share in shares.values() if share.of is None]
    if any(share.vectors for share in uncounted):
        whole = "an unknown number of vectors"
    else:
        whole = "more than " * bool(uncounted) + counted(known, "vector")
    return Part(f"{vectors} of {whole}", vectors, None if uncounted else known, dict(shares))
