"""All the outputs of one command. Nothing that a flag names is written in any other way.

An output replaces only an empty file or earlier output of its own kind. It never replaces an
input or a suite's file, and never goes into a bundle.
"""

import contextlib
import os
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

from ...base.errors import VecrunError
from ...base.paths import label_of
from ...base.writing import StagedFile, naming_write_errors, real_path
from ...reconstruct.suite import FileSuite
from .destination import Destination
from .inputs import Inputs

Content = Callable[[Destination], Iterable[bytes]]


class Outputs:
    """`bundles` are the bundles that the command reads, and `new_bundles` those that it makes.

    If a `with` block fails, the earlier outputs are removed, so that none passes for a new one.
    """

    def __init__(
        self,
        destinations: Iterable[Destination],
        inputs: Inputs,
        bundles: Sequence[Path] = (),
        new_bundles: Sequence[Path] = (),
    ) -> None:
        self.destinations = list(destinations)
        self.uses_stdout = any(destination.is_stdout for destination in self.destinations)
        self.inputs, self._bundles, self._new_bundles = inputs, bundles, new_bundles

    def __enter__(self) -> Self:
        try:
            self.check()
        except VecrunError:
            self.discard_earlier()
            raise
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self.discard_earlier()

    def check(self) -> None:
        """Refuse what can be refused before any work is done."""
        places: set[object] = set()

        def check_one(destination: Destination) -> None:
            destination.check()
            if not destination.is_stream:
                _refuse_within(destination.path, [*self._bundles, *self._new_bundles])
            if destination.place in places and destination.name != os.devnull:
                raise VecrunError(f"two reports cannot go to the same place, {destination.name}")
            places.add(destination.place)

        self._drop_refused(check_one)
        for folder in self._new_bundles:
            _refuse_within(folder, self._bundles)

    def clear(self, suites: Sequence[FileSuite] = (), files: Iterable[Path] = ()) -> None:
        """Say what the command reads, and remove earlier output, in case the run is killed."""
        self.inputs.learn(suites, files)
        self._drop_refused(self._refuse_input)
        self._remove_earlier()

    def write_also(self, contents: Mapping[Destination, Iterable[bytes]]) -> None:
        """Write to places that no flag names in full. A failure leaves them as they were."""
        others = Outputs(contents, self.inputs, self._bundles)
        others.check()
        others._drop_refused(others._refuse_input)
        others.write(contents.__getitem__)

    def discard_earlier(self) -> None:
        """Remove the earlier outputs of a command that has failed, and drop the refused places."""
        with contextlib.suppress(VecrunError):
            self.check()
        with contextlib.suppress(VecrunError):
            self._drop_refused(self._refuse_input)
        self._remove_earlier()

    def _drop_refused(self, check: Callable[[Destination], None]) -> None:
        """Drop each refused place, so that no report goes there, and raise the first refusal."""
        refusals: list[VecrunError] = []
        for destination in list(self.destinations):
            try:
                with naming_write_errors(destination.name):
                    check(destination)
            except VecrunError as refusal:
                self.destinations.remove(destination)
                refusals.append(refusal)
        if refusals:
            raise refusals[0]

    def _refuse_input(self, destination: Destination) -> None:
        if not destination.is_stream and destination.path.exists():
            is_own = destination.kind.is_own(destination.path)
            if use := self.inputs.use_of(destination.path, is_own, destination.kind.may_be_a_suite):
                raise destination.refusal(use)

    def _remove_earlier(self) -> None:
        for destination in self.destinations:
            # An empty file stays until it is replaced, so that its permissions carry over.
            with contextlib.suppress(OSError):
                if not destination.is_stream and destination.path.stat().st_size:
                    real_path(destination.path).unlink()

    @contextlib.contextmanager
    def staged(self, content: Content) -> Generator[None]:
        """Write every output. The files appear only if all else, the `with` block too, succeeds."""
        with contextlib.ExitStack() as cleanup:
            files: list[StagedFile] = []
            for destination in (d for d in self.destinations if not d.is_stream):
                destination.check()  # Something else may have been put there during the run.
                files.append(StagedFile(destination.path, content(destination)))
                cleanup.callback(files[-1].discard)
            self._send([d for d in self.destinations if d.is_stream and not d.is_stdout], content)
            yield
            self._send([d for d in self.destinations if d.is_stdout], content)
            for file in files:
                file.publish()

    def _send(self, streams: list[Destination], content: Content) -> None:
        for stream in streams:
            self.destinations.remove(stream)  # A second document would spoil the first.
            stream.send(content(stream))

    def write(self, content: Content) -> None:
        with self.staged(content):
            pass

    def write_after_failure(self, content: Content) -> None:
        """Write each output that still can be written."""
        self.discard_earlier()
        for destination in self.destinations:
            with contextlib.suppress(Exception):
                Outputs([destination], self.inputs).write(content)


def _refuse_within(path: Path, bundles: Sequence[Path]) -> None:
    """Refuse a place in any sealed bundle, and in `bundles`, which may be broken or yet to come."""
    from ...evidence.bundles.reading import enclosing_bundle

    place = real_path(path)
    named = (bundle for bundle in bundles if place.is_relative_to(real_path(bundle)))
    if bundle := next(named, None) or enclosing_bundle(place):
        message = f"writing {path} would alter the bundle {label_of(bundle)}"
        raise VecrunError(message, "name a place outside it")
