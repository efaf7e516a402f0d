"""Opening two versions of a project's suites: at two paths, or now and in a git commit."""

import contextlib
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from ...authoring.copies import copy_of, empty_mirror, spec_in, uncounted
from ...authoring.diff.history import Commit, Footprint
from ...base.errors import Doubt, VecrunError, listing
from ...base.paths import label_of, without_gz
from ...base.values import as_list
from ...base.writing import real_path
from ...reconstruct.suite import FileSuite
from ...vectors import presets
from ...vectors.spec import SuiteSpec
from .config import CONFIG_NAMES, config_in
from .opening import Project, require_among


class Versions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.pairs: list[tuple[FileSuite | None, FileSuite | None]] = []
        self.notes: list[str] = []
        self._unread_config: str | None = None

    @property
    def doubts(self) -> list[Doubt]:
        """The doubts of both versions, each once. Read the suites before asking for them."""
        suites = (suite for pair in self.pairs for suite in pair if suite)
        return list({(d.suite, d.id): d for suite in suites for d in suite.doubts}.values())

    def refuse_unread(self) -> None:
        """Raise an error if something was not read.

        Call this before saying that nothing changed.
        """
        if self._unread_config:
            raise VecrunError(
                "the vectors are alike under today's config, but the earlier config cannot be "
                f"read, so its mappings and match rules were not compared: {self._unread_config}"
            )

    def add_paths(self, old: str, new: str, format: str | None, names: Sequence[str]) -> None:
        """Add the suites at two paths. They get one name and mapping, so that their ids agree."""
        project = self._project
        if len(names) > 1:
            raise VecrunError("with two paths, --suite names one suite")
        for name in names:
            require_among(project.specs, name, "suite")
        (_, old_spec), (name, spec) = (project.suite_at(path, format) for path in (old, new))
        places = [as_list(old_spec.path), as_list(spec.path)]
        known = names[0] if names else self._configured(new) or self._configured(old)
        if not (known or format):
            known = self._only_reader(name, spec)
        if known:
            name, spec = known, spec if format else project.specs[known]
        before, after = (project.open_suite(name, uncounted(spec).at(path)) for path in places)
        if Path(old).is_file() and Path(new).is_file():
            # A mapping's ids can hold the file's stem. Both files get the stem of the configured
            # one, because the known gaps use those ids.
            stem = without_gz(Path(old if known and known == self._configured(old) else new)).stem
            for snapshot in (*before.files.snapshots, *after.files.snapshots):
                snapshot.relative = stem + snapshot.ending
        self.pairs.append((before, after))

    def _only_reader(self, name: str, native: SuiteSpec) -> str | None:
        """The config's one mapped suite, if it is needed to read files that are not native."""
        mapped = [n for n, spec in self._project.specs.items() if spec.reader.is_mapped]
        try:
            if mapped:
                _ = self._project.open_suite(name, native).loader
        except VecrunError as error:
            if len(mapped) > 1:
                hint = f"--suite reads both paths with the mapping of one of: {listing(mapped)}"
                raise VecrunError(error.message, hint) from None
            self.notes.append(f'both are read as suite "{mapped[0]}", since {error.message}')
            return mapped[0]
        return None

    def _configured(self, path: str) -> str | None:
        """The suite that is at this path or, failing that, the one suite with files there."""
        project = self._project
        holders = project.configured_files_at(path, None)
        only_holder = next(iter(holders)) if len(holders) == 1 else None
        return _name_in(project, project.suite_at(path)[1]) or only_holder

    def add_commit(
        self,
        ref: str,
        paths: Sequence[str],
        format: str | None,
        names: Sequence[str],
        footprint: Footprint,
    ) -> None:
        """Add each suite as it is now and in a commit, which is read with its own config.

        No plug-in or profile of the commit's is run, so it is an error if one of them has changed.
        """
        project = self._project
        specs = project.choose_suites(paths, format, names)
        with empty_mirror() as mirror:
            commit = Commit(ref, project.root, mirror)
            commit.extract_settings()
            earlier = self._earlier_project(ref, mirror)
            old_specs = {name: self._earlier_spec(spec, earlier) for name, spec in specs.items()}
            old_specs |= {} if paths or format or names else earlier.specs
            commit.extract_suites([s for s in old_specs.values() if not s.source], project.root)
            olds: dict[str, FileSuite] = {}
            for name, spec in old_specs.items():
                owner = earlier if _name_in(earlier, spec) else project
                if spec.source and owner is not project:  # The commit's config has the source.
                    olds[name] = self._open_under_rules_of(owner, name, spec)
                elif spec.source and (format or self._unread_config):
                    raise VecrunError(
                        f'the source that suite "{name}" had in {ref} is not known',
                        self._unread_config,
                    )
                elif not spec.source and commit.has_suite(spec, project.root):
                    olds[name] = self._open_old(name, spec, owner, ref, mirror)
                else:
                    self.notes.append(f'{ref} has no files of suite "{name}"')
            compared = [suite for name, suite in olds.items() if name in specs]
            changed = _changed_code(compared, commit, footprint)
            if changed := changed + project.parts.named_otherwise(earlier.config):
                raise VecrunError(
                    f"what the vectors meant in {ref} cannot be known, because only today's code "
                    f"is run, and this has changed since: {listing(changed)}",
                    "`vecrun export` each version, and then give both files to `vecrun diff`",
                )
            if outside := _unversioned_presets(compared, commit, mirror):
                self._unread_config = f"{listing(outside)} lies outside the repository"
            for name in old_specs:
                new = project.open_suite(name, uncounted(specs[name])) if name in specs else None
                if new and not new.spec.source:
                    commit.refuse_unversioned(snapshot.path for snapshot in new.files.all())
                if name in olds or new:
                    self.pairs.append((olds.get(name), new))

    def _earlier_spec(self, spec: SuiteSpec, earlier: Project) -> SuiteSpec:
        """The spec that the commit had for the suite, under its name or for its files."""
        project = self._project
        if not (name := _name_in(project, spec)) or self._unread_config:
            return spec
        if earlier is not project:
            if name in earlier.specs:
                return earlier.specs[name]
            for each in (s for n, s in earlier.specs.items() if n not in project.specs):
                if (each.path, each.source) == (spec.path, spec.source):
                    return each
        # Today's mapping must read the earlier files, but the rules were not stated then.
        return structs.replace(spec, match=[]) if "match" in spec.own_keys else spec

    def _earlier_project(self, ref: str, mirror: Path) -> Project:
        config = self._project.snapshot
        copy = config and copy_of(config.path, mirror)
        if copy and not copy.is_file() and copy.name in CONFIG_NAMES:
            copy = config_in(copy.parent)
        if config and copy and copy.is_file():
            try:
                return Project(copy, parts=self._project.parts)
            except VecrunError as error:
                why = error.message.replace(label_of(copy), config.label)
                self._unread_config = f"in {ref}, {why}"
                self.notes.append(f"today's config reads both versions, as {self._unread_config}")
        elif config:
            self.notes.append(f"today's config reads both versions, as {ref} has no {config.label}")
        return self._project

    def _open_under_rules_of(self, owner: Project, name: str, spec: SuiteSpec) -> FileSuite:
        """An earlier rule may name a tolerance that only the earlier config has."""
        suite = self._project.open_suite(name, structs.replace(uncounted(spec), match=[]), owner)
        if rules := owner.rules(spec, owner.place("suites", name)):
            suite.rules = rules
        return suite

    def _open_old(
        self, name: str, spec: SuiteSpec, owner: Project, ref: str, mirror: Path
    ) -> FileSuite:
        project = self._project
        try:
            suite = self._open_under_rules_of(owner, name, spec_in(mirror, spec, project.root))
        except VecrunError as error:
            message = error.message.replace(label_of(copy_of(project.root, mirror)), ".")
            raise VecrunError(f"in {ref}: {message}", error.hint) from None
        for snapshot in suite.files.all():
            original = project.root.anchor / snapshot.path.relative_to(mirror)
            snapshot.label = f"{ref}:{label_of(original)}"
            if not snapshot.path.resolve().is_relative_to(mirror.resolve()):
                message = f"{snapshot.label} is reached by a link, so git has no version of it"
                raise VecrunError(message, "choose the other suites with --suite")
        return suite


def _name_in(project: Project, spec: SuiteSpec) -> str | None:
    return next((name for name, each in project.specs.items() if each is spec), None)


def _unversioned_presets(olds: list[FileSuite], commit: Commit, mirror: Path) -> list[str]:
    """A preset that is installed, as vecrun's own are, counts as the same on both sides."""
    own = real_path(Path(presets.__file__).parent)
    # The commit's own config finds its presets in the mirror.
    tops = {real_path(commit.top), real_path(copy_of(commit.top, mirror))}
    files = {real_path(file) for suite in olds for file in suite.spec.preset_files}
    kept = (f for f in files if "site-packages" not in f.parts and f.parent != own)
    return sorted(label_of(file) for file in kept if tops.isdisjoint(file.parents))


def _changed_code(olds: list[FileSuite], commit: Commit, footprint: Footprint) -> list[str]:
    """Today's files that these earlier suites were read with, and that differ in the commit."""
    for suite in olds:
        # Whoever compares the suite meets its error again, unless changed code is the cause.
        with contextlib.suppress(VecrunError):
            for plugin in filter(None, (rule.plugin for rule in suite.rules)):
                _ = plugin.value
            suite.preload()
            deque(suite.batches(), maxlen=0)
    stated = (file for suite in olds for file in suite.spec.preset_files)
    files = [file for file in stated if "site-packages" not in file.parts]
    return [*map(label_of, commit.changed_among([*footprint.files(), *files]))]
