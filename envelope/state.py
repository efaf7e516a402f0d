"""What a receiver knows: whom it trusts, and what it has accepted."""

from collections.abc import Iterable

from .wire import Envelope, sigil


class State:
    """Held in memory and never pruned. To resume from storage, fill the four attributes."""

    def __init__(self, public_keys: Iterable[bytes] = ()) -> None:
        self.keys: dict[str, bytes] = {sigil(key): key for key in public_keys}
        self.replay_cache: set[tuple[str, str]] = set()  # (from, nonce)
        self.traces: dict[str, str] = {}  # The key is an envelope's id.
        self.parents: dict[str, set[str]] = {}  # By the child's sigil. It may have several.

    def record(self, envelope: Envelope) -> None:
        """Remember an envelope as accepted, without checking it."""
        self.replay_cache.add((envelope["from"], envelope["nonce"]))
        self.traces[envelope["id"]] = envelope["trace"]
        if envelope["type"] == "birth":
            self.record_birth(envelope["from"], envelope["payload"]["child"])

    def record_birth(self, parent: str, child: str) -> None:
        self.parents.setdefault(child, set()).add(parent)

    def ancestors(self, child: str) -> set[str]:
        """The sigils of this one's parents, of their parents, and so on."""
        found: set[str] = set()
        pending = [child]
        while pending:
            # Only new sigils are followed, so this ends even if a restored lineage has a cycle.
            unseen = self.parents.get(pending.pop(), set()) - found
            found |= unseen
            pending.extend(unseen)
        return found
