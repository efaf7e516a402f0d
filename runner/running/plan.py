"""A run that is ready to start: its suites are open and its implementations are chosen."""

import contextlib
import importlib
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field, structs

from ...adapters.connection import Connection
from ...adapters.kinds.interface import Home, ImplementationSpec
from ...adapters.pool import Pool
from ...adapters.process.interpreter import find_python
from ...adapters.transport import Debugger
from ...base.errors import VecrunError, listing
from ...base.limits import MIB
from ...base.paths import label_of
from ...base.shapes import toml_text_of
from ...base.snapshot import Snapshot
from ...base.values import as_list, is_object
from ...reconstruct.suite import refuse_shared_ids
from ...reporter.choice import Choice
from ...reporter.gaps.file import Gap, platform_for
from ...reporter.gaps.remarks import pinned_answers
from ...reporter.part import Unread
from ...reporter.report import Report
from ...reporter.results import members_of
from ...reporter.run import Run, Watcher, perform
from ...reporter.selection import Selection
from ...reporter.settings import HostPaths, Settings, today
from ...vectors.sources.selection import FileChoice
from ...vectors.spec import SuiteSpec
from ..project.opening import Project, require_among
from ..project.own_files import files_named_by


class Options(Struct, frozen=True, kw_only=True):
    """A run's options, from the command line, the API or pytest."""

    paths: Sequence[str] = ()
    format: str | None = None
    selection: Selection = field(default_factory=Selection)
    implementations: dict[str, ImplementationSpec] | None = None
    """These replace the config's implementations. Their paths start in the current folder."""
    caller_supplied: bool = False
    is_embedded: bool = False
    """Whether a program of the user's makes the run, whose own Python has the library."""
    import_path: tuple[str, ...] = ()
    given_as_code: Sequence[str] = ()
    """The implementations that the caller has imported, so its `import_path` comes first."""
    gaps: Path | None = None
    strict: bool | None = None
    """None leaves it to the config."""
    allow_gaps: bool = False
    fail_fast: bool = False
    timeout: float | None = None
    jobs: int | None = None
    debugger: Debugger | None = None
    """With one, each implementation that can be is called in this process."""


class Plan:
    """A run that is ready. Making one takes a snapshot of every input, and starts no process.

    `gaps` replaces what the gaps file says, for the commands that edit that file.
    """

    def __init__(self, project: Project, options: Options, gaps: list[Gap] | None = None) -> None:
        self.project, self.options = project, options
        if not all(
            number is None or 0 < number <= 1e6 for number in (options.timeout, options.jobs)
        ):
            raise VecrunError("the time-out and the number of jobs must be positive numbers")
        selection = options.selection
        self._strict = project.is_strict(options.strict)
        self.notes: list[str] = []
        specs = project.choose_suites(options.paths, options.format, selection.suites)
        registry = self._registry()
        for name in specs.keys() - project.specs.keys():
            registry = self._also_taking_what_was_found(registry, name, specs[name])
        pools = [self.pool(name, spec) for name, spec in registry.items()]
        self._tested = [pool for pool in pools if pool.name != selection.reference]
        stated = [structs.asdict(spec) for spec in (options.implementations or {}).values()]
        named = files_named_by([*stated, str(options.gaps or "")])
        self.suites = [
            project.open_suite(n, s, also_named=named)
            for n, s in specs.items()
            if self._is_taken(n, s)
        ]
        if options.paths and not self.suites:
            raise VecrunError(
                f"no implementation takes {listing(specs)}", "add it to one's `suites`"
            )
        refuse_shared_ids(self.suites)
        self.pools = [pool for pool in pools if self._has_work(pool)]
        self._note_pythons()
        self.earlier_rounds = [
            [self.pool(pool.name, pool.spec) for pool in self.pools]
            for _ in range(selection.repeat - 1)
        ]
        """Under `--repeat`, the implementations of each round but the last."""
        self._asked = self._for_debugger(options.debugger) if options.debugger else self.pools
        self.gaps_snapshot: Snapshot | None = None
        if gaps is None:
            gaps, self.gaps_snapshot = project.read_gaps(options.gaps)
        self._note_unknown_implementations(gaps)
        configured = [*project.specs, *project.config.crosschecks]
        self.settings = Settings(
            today(),
            structs.replace(
                selection, files=project.files_chosen(self.suites, options.paths, options.format)
            ),
            gaps,
            self._strict,
            options.allow_gaps or project.config.allow_gaps,
            options.fail_fast,
            "caller_supplied" if options.caller_supplied else "registry",
            sorted({*specs, *configured, *self._sibling_suites_in_gaps(gaps)}),
            HostPaths.around(project.root, [suite.files.root for suite in self.suites]),
            [name for name, spec in specs.items() if project.specs.get(name, spec) != spec],
            self._unread(),
            platform_for(gaps),
            pinned_answers(toml_text_of(self.gaps_snapshot)) if self.gaps_snapshot else {},
        )

    def _also_taking_what_was_found(
        self, registry: dict[str, ImplementationSpec], name: str, suite: SuiteSpec
    ) -> dict[str, ImplementationSpec]:
        """Whatever takes a suite also takes a PATH with the vectors that were found in that one."""
        choosy = {n: spec for n, spec in registry.items() if not spec.takes(name)}
        found = self.project.open_suite(name, suite).found_in if choosy else None
        return registry | {
            n: structs.replace(spec, suites=[*(spec.suites or ()), name])
            for n, spec in choosy.items()
            if found and spec.takes(found.suite)
        }

    def _unread(self) -> Unread:
        """The config's suites that the run's implementations take, but that it does not read."""
        specs, options = self.project.specs, self.options
        taken = [name for name in specs if self._has_takers(name, specs[name])]
        own = [suite for suite in self.suites if suite.name in taken]
        if not (own and (options.paths or options.selection.suites)):
            return Unread()  # PATHs that have nothing to do with the config are the whole.
        whole = {suite.name for suite in own if specs[suite.name] == suite.spec}
        sizes = _sizes(self.project, [name for name in taken if name not in whole])
        return Unread(sizes, {suite.name: suite.name for suite in own if suite.name not in whole})

    def _note_pythons(self) -> None:
        users: dict[str, list[str]] = {}
        for pool in self.pools:
            python = pool.spec.python_in_use(pool.home)
            if python and not (self.options.is_embedded and python == sys.executable):
                users.setdefault(python, []).append(f'"{pool.name}"')
        for python, names in users.items():
            label = label_of(Path(python)) if Path(python).is_absolute() else python
            self.notes.append(f"the Python of {listing(names)} is {label}")

    def _has_takers(self, suite: str, spec: SuiteSpec) -> bool:
        takers = {pool.name for pool in self._tested if pool.spec.takes(suite)}
        return any(
            name in takers or (spec.has_then and takers.issuperset(members_of(name)))
            for name in self.options.selection.implementations or takers
        )

    def _is_taken(self, suite: str, spec: SuiteSpec) -> bool:
        """Whether some implementation takes the suite. If none does, the user is told."""
        selection = self.options.selection
        if self._has_takers(suite, spec):
            return True
        idle = f'no implementation takes suite "{suite}"'
        # A file can be in several suites, of which the chosen implementations take only one.
        named = suite in selection.suites or (
            self.options.paths and suite not in self.project.specs
        )
        # A suite that no implementation at all takes would be lost in every --implementation run.
        is_for_another = selection.implementations and any(
            each.takes(suite) for each in self.project.implementations.values()
        )
        if named or (self._strict and not is_for_another):
            raise VecrunError(idle, "add it to one's `suites`")
        if not is_for_another:
            self.notes.append(f"{idle}, so it is not run")
        return False

    def _has_work(self, pool: Pool) -> bool:
        selection = self.options.selection
        if pool.name == selection.reference or any(pool.spec.takes(s.name) for s in self.suites):
            return True
        idle = f'implementation "{pool.name}" takes none of the suites'
        if pool.name in selection.implementations:
            raise VecrunError(f"{idle} of this run", "see its `suites` in the config")
        if not selection.suites:
            self.notes.append(f"{idle}, so it is not run")
        return False

    def _registry(self) -> dict[str, ImplementationSpec]:
        """The implementations of this run, by name."""
        selection, own = self.options.selection, self.options.implementations
        known = dict(self.project.implementations if own is None else own)
        if selection.reference in self.project.implementations:
            known.setdefault(selection.reference, self.project.implementations[selection.reference])
        named = (
            [name] if name in known else members_of(name) for name in selection.implementations
        )
        wanted = [*itertools.chain(*named), *as_list(selection.reference)]
        for name in wanted:
            require_among(known, name, "implementation")
        chosen = {
            name: spec
            for name, spec in known.items()
            if name in wanted or not (selection.implementations or spec.mutant_of)
        }
        if not chosen.keys() - {selection.reference}:
            raise VecrunError(
                "there is no implementation to test" + (" beside the reference" if chosen else ""),
                "pass --python, --stream, --exec or --http, or add [implementations.NAME] "
                "to vecrun.toml",
            )
        return chosen

    def pool(self, name: str, spec: ImplementationSpec) -> Pool:
        options, project = self.options, self.project
        if options.timeout:
            spec = structs.replace(spec, timeout=options.timeout)
        root = Path.cwd() if name in (options.implementations or ()) else project.root
        # Vectors can disturb each other only in one process, and --repeat is looking for that.
        jobs = options.jobs or (1 if options.selection.repeat > 1 and spec.keeps_running else None)
        import_path = options.import_path + (".",) * (name in options.given_as_code)
        python = find_python(None if options.is_embedded else project.root)
        home = Home(root, python, import_path, lists_files=bool(options.selection.shard))
        return project.connect(name, spec, home, jobs, is_eager=options.fail_fast)

    def can_call_in_process(self, implementation: str) -> bool:
        for pool in self.pools:
            if pool.name == implementation:
                with contextlib.suppress(VecrunError):
                    pool.spec.caller_in_this_process(pool.launcher, Debugger())
                    return True
        return False

    def _for_debugger(self, debugger: Debugger) -> list[Connection]:
        from ...adapters.in_process import NOT_CONTAINED, InProcess

        pools: list[Connection] = []
        refusals: list[VecrunError] = []
        for pool in self.pools:
            try:
                pools.append(InProcess(pool, debugger))
                self.notes.append(f'"{pool.name}" {NOT_CONTAINED}')
            except VecrunError as error:
                pools.append(pool)
                refusals.append(error.at(f'"{pool.name}" cannot be called in this process'))
        if debugger.is_required and refusals and len(refusals) == len(pools):
            raise refusals[0]
        self.notes += [refusal.message for refusal in refusals]
        return pools

    def _sibling_suites_in_gaps(self, gaps: list[Gap]) -> set[str]:
        """The suites that gaps name, and that lie beside the PATHs of a run without a config.

        Running `a.json` alone must not make the gaps of `b.json` stale.
        """
        if self.project.specs:
            return set()
        entries = [entry for gap in gaps for entry in (*gap.vectors, *gap.pins, *gap.patterns)]
        names = {entry.partition("/")[0] for entry in entries if "/" in entry}
        folders = {suite.files.root for suite in self.suites} | {
            s.files.root.parent for s in self.suites
        }
        return names & {file.stem for folder in folders for file in folder.glob("*")}

    def _note_unknown_implementations(self, gaps: list[Gap]) -> None:
        known = {*self.project.implementations, *(self.options.implementations or ())}
        for table in self.project.config.crosschecks.values():
            candidates = table.get("candidates")
            known |= {"reference", *(candidates if is_object(candidates) else ())}
        for gap in gaps:
            for name in sorted(set(as_list(gap.implementation)) - known):
                if not known.issuperset(members_of(name)):
                    self.notes.append(
                        f'gap "{gap.id}" is for "{name}", which is no implementation here'
                    )

    def run(self, connections: Sequence[Connection] | None = None) -> Run:
        """A run whose caller chooses what to ask."""
        run = Run(self.settings, self.suites, connections or self._asked)
        run.report.notes += self.notes
        return run

    def perform(
        self,
        keeps_passes: bool = True,
        watcher: Watcher | None = None,
        choice: Choice | None = None,
    ) -> Report:
        """The whole run, which has yet to be concluded."""
        rounds = [*self.earlier_rounds, self._asked]
        with contextlib.ExitStack() as cleanup:
            for connection in rounds[0][:1]:
                cleanup.callback(connection.stop)
                connection.launch()
            # The log's table needs it, and its slow import is free while the process starts.
            importlib.import_module("tabulate")
            for suite in self.suites:
                readers = sum(each.spec.takes(suite.name) for some in rounds for each in some)
                suite.preload(is_read_often=readers > 1 or suite.spec.has_then)
            choice = choice or Choice(self.settings, digests=keeps_passes)
            report = perform(self.settings, self.suites, rounds, choice, keeps_passes, watcher)
        report.notes[:0] = self.notes
        return report


_MOST_BYTES_COUNTED = 2 * MIB
"""A user who leaves a suite out does not want to wait for it, so only this much is loaded."""
_LEAST_BYTES_A_FILE = 1024


def _sizes(project: Project, names: list[str]) -> dict[str, int | None]:
    """Each suite's `count` or, if it is small, local and needs no plug-in, what it loads."""
    sizes = {name: project.specs[name].count for name in names}
    if all(sizes.values()) or not project.snapshot:
        return sizes
    plain, room = Project(project.snapshot.path, may_import=False), _MOST_BYTES_COUNTED
    for name in (name for name in names if not (sizes[name] or plain.specs[name].source)):
        with contextlib.suppress(VecrunError, OSError):
            files = FileChoice(plain.specs[name], plain.root, plain.limits).files
            cost = sum(max(file.stat().st_size, _LEAST_BYTES_A_FILE) for file in files)
            if cost <= room:
                room -= cost
                sizes[name] = sum(map(len, plain.open_suite(name, plain.specs[name]).batches()))
    return sizes
