"""Working out all that a move to other commits changes, before anything is written."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from ...authoring.config_text import ConfigText
from ...authoring.copies import uncounted
from ...authoring.diff.changes import SuiteDiff
from ...authoring.diff.summary import Diff, GapMoves
from ...authoring.replacement import Replacement
from ...base.errors import Doubt, VecrunError, counted, listing
from ...base.jsontext import builtins
from ...base.snapshot import Snapshot
from ...reporter.gaps.editing import rewrite
from ...vectors.sources.pinned.git_commit import commit_at
from ...vectors.sources.pinned.source import Source
from ...vectors.spec import SuiteSpec
from ..project.opening import Project


class Update:
    def __init__(
        self,
        project: Project,
        config: Snapshot,
        names: Sequence[str],
        ref: str | None,
        gaps_file: Path | None,
    ) -> None:
        self._project, self._config = project, ConfigText(config.path, config)
        self.notes: list[str] = []
        self.moves: list[str] = []
        self.doubts: list[Doubt] = []
        self.files = Replacement()
        self._ids: dict[str, list[str]] = {}
        gaps, snapshot = project.read_gaps(gaps_file)
        diffs = [self._move(*move) for move in self._moves(names, ref)]
        moved = GapMoves(diffs, self._ids)
        new_gaps, self.gap_moves = moved.applied_to(gaps), moved.lines
        self.diff = Diff(diffs, gaps)
        self.diff.gaps = [each for each in self.diff.gaps if not moved.settles(each)]
        self.files.add(config.path, *self._config.contents())
        if snapshot and new_gaps != gaps:
            try:
                text = rewrite(snapshot.text(), new_gaps)
            except VecrunError as error:
                raise error.at(snapshot.label) from None
            edited = text.encode(snapshot.encoding())
            drops_a_gap = len(new_gaps) < len(gaps)
            self.files.add(snapshot.path, snapshot.read(), edited, keep_old=drops_a_gap)

    def _moves(self, names: Sequence[str], ref: str | None) -> list[tuple[str, SuiteSpec, Source]]:
        """Each suite whose commit is to change, with its new source."""
        specs = self._project.choose_suites(names=names)
        from_git = {n: spec.source for n, spec in specs.items() if spec.source and spec.source.git}
        for name in (name for name in specs if name not in from_git):
            if names or (ref and not from_git):
                hint = "edit a download's `url` and `sha256`; see `vecrun diff --against HEAD`"
                raise VecrunError(f'suite "{name}" has no git source, so no commit to change', hint)
            self.notes.append(f'suite "{name}" has no git source')
        if ref and len({source.address for source in from_git.values()}) > 1:
            message = (
                f"--to names a ref of one repository, but these have several: {listing(from_git)}"
            )
            raise VecrunError(message, "choose one with --suite")
        commits: dict[tuple[str, str], str] = {}
        moves: list[tuple[str, SuiteSpec, Source]] = []
        for name, source in from_git.items():
            # The suites of one repository move to one commit, even if someone pushes meanwhile.
            key = source.address, specs[name].branch if ref is None else ref
            commits[key] = commits.get(key) or commit_at(source, self._project.root, key[1])
            if commits[key] == source.revision:
                self.notes.append(f'suite "{name}" is at {key[1]} already')
            else:
                moves.append((name, specs[name], structs.replace(source, commit=commits[key])))
        return moves

    def _move(self, name: str, spec: SuiteSpec, source: Source) -> SuiteDiff:
        open_suite, spec = self._project.open_suite, uncounted(spec)
        assert spec.source
        try:
            old = open_suite(name, spec)
            old.preload()
        except VecrunError as error:  # Upstream may have lost that commit, which is why one moves.
            way_out = f'to move without a comparison, write commit = "{source.revision}" by hand'
            hint = f"{error.hint}; {way_out}" if error.hint else way_out
            raise VecrunError(
                f'suite "{name}" at its present commit: {error.message}', hint
            ) from None
        try:
            new = open_suite(name, structs.replace(spec, source=source))
            self._ids[name] = [case.id for case in new.cases()]
            diff = SuiteDiff(old, new)
        except VecrunError as error:
            raise error.at(f'suite "{name}" at {source.revision[:12]}') from None
        self.doubts += new.doubts
        count = len(self._ids[name])
        move = f"{spec.source.revision[:12]} -> {source.revision[:12]}"
        self.moves.append(f"{name}: {move}, {counted(count, 'vector')}")
        if "source" in spec.own_keys:
            self._config.set_key(["suites", name, "source", "commit"], source.revision)
        else:
            self._config.set_key(["suites", name, "source"], builtins(source))
        self._config.set_key(["suites", name, "count"], count)
        return diff
