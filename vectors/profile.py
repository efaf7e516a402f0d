"""The interface through which a protocol of the user's own joins the reconstructor."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from ..base.plugins import Plugin
from .keys import Key


class Draft(Struct, frozen=True):
    """A vector under reconstruction, as a profile sees it."""

    members: Mapping[str, Any]
    """The profile's own members that stand beside `inputs`, stated or inherited."""
    keys: Mapping[str, Key]
    verdicts: tuple[str, ...]
    """The verdicts that the vector expects."""
    repeats: int
    """How often this message was submitted before: `submission_index` less one."""
    base: Any = None
    """The finished message of the vector that this one is based on, with its `patch` applied."""


class Profile:
    """What a protocol adds to the native format. Override only what yours needs.

    Raise ValueError to refuse a suite. Messages are shared between vectors: build new values, and
    change none that you are given.
    """

    members: tuple[str, ...] = ()
    """Members that a vector may have beside `inputs`."""
    inherited: tuple[str, ...] = ()
    """Those of `members` that a derived vector takes from its base unless it states them."""
    key_members: tuple[str, ...] = ()
    """Members that a key may have beside the standard ones."""
    clue_member: str | None = None
    """Not public. The one of `members` that is a case's `Clue`."""
    sent_form: Callable[[Any], Any] | None = None
    """Not public. It turns a finished message that cannot be sent as it is into a request."""

    code: Plugin | None = None
    """Not public. The plug-in that it came from, which errors name."""

    def check_key(self, key: Key) -> None:
        """Refuse a key whose own members contradict it."""

    def key_vectors(self, key: Key) -> Iterable[dict[str, Any]]:
        """Further native vectors that a key yields."""
        return ()

    def message(self, inputs: dict[str, Any], draft: Draft) -> Any:
        """The finished message: what `patch` changes, and what a derived vector starts from.

        `inputs` has the base's members, the vector's own, and its `edit` applied.
        """
        return inputs

    def request(self, message: Any, given: list[Any], draft: Draft) -> tuple[Any, list[Any]]:
        """The input and the `given` that the implementation gets."""
        return message, given + [message] * draft.repeats
