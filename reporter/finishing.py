"""What a report says beside its results. It is known only once every process has ended."""

from msgspec import UNSET

from ..adapters.connection import Connection
from .lane import Lane
from .part import Share
from .report import Printed, Report, RuntimeContext, Tried
from .results import Requirement
from .roster import Roster


def complete(report: Report, roster: Roster) -> None:
    settings, choice = roster.settings, roster.choice
    shares = {name: reading.share for name, reading in choice.readings.items()}
    for row in report.rows if settings.selection.shard else ():
        shares[row.suite] = Share(row.counts.total, shares[row.suite].of)
    for name, cast in roster.casts.items():
        report.run_errors += cast.errors()
        report.sent += cast.sent()
        if cast.held is not None:
            shares[name] = Share(len(cast.held), shares[name].of)
    report.shares, report.task_id = settings.unread.added_to(shares), choice.task_id
    for suite in roster.suites:
        report.notes += suite.account.notes
        report.doubts += suite.doubts
        if suite.settled:
            report.settled[suite.name] = suite.settled
    for lane in roster.lanes.values():
        _add_lane(report, roster, lane)
    report.runtime_context = RuntimeContext.of(roster.connections, settings.wiring)
    for connection in roster.connections:
        _add_connection(report, roster, connection)
    for connection in (*roster.connections, *roster.pairs.values()):
        _add_unmatched_gaps(report, roster, connection)
    report.run_errors += choice.filter.errors()


def _add_lane(report: Report, roster: Roster, lane: Lane) -> None:
    suite, row, reading = lane.suite, lane.row, roster.choice.readings.get(lane.suite.name)
    row.suite_digest = reading.suite_digest if reading and report.task_id else UNSET
    row.suite_version, row.suite_description = suite.version or UNSET, suite.description or UNSET
    # A PATH may be only a piece of a suite, whose other files have more vectors with a tag.
    if reading and row.requirements and report.shares[suite.name].of == reading.total:
        row.requirements = {
            tag: Requirement(each.sentence, each.counts, reading.tagged[tag])
            for tag, each in row.requirements.items()
        }
    report.tried += lane.tried()
    if lane.undeclared:
        report.undeclared.setdefault(row.implementation, {}).update(lane.undeclared)


def _add_connection(report: Report, roster: Roster, connection: Connection) -> None:
    settings, name = roster.settings, connection.name
    errors = connection.errors()
    report.run_errors += [e._replace(message=settings.host.scrub(e.message)) for e in errors]
    if connection.presence == "absent":
        why = connection.processes[0].start_fault
        report.notes.append(f'optional implementation "{name}" is absent: {why}')
    if connection.spec.codes == "ignore":
        report.notes.append(f'"{name}": rejection codes are not compared (codes = "ignore")')
    logs = (p.stderr.removesuffix("\n") + "\n" for p in connection.processes if p.stderr)
    if (text := "".join(logs)).strip():
        report.printed.append(Printed(name, text, connection.spec.prints_apart_from_answers))
    for suite, share in report.shares.items():
        is_unread = share.vectors != share.of and (suite, name) not in roster.lanes
        if is_unread and connection.spec.takes(suite):
            report.tried.append(Tried(suite, name, "", None))
    if connection.program:
        report.programs[name] = connection.program


def _add_unmatched_gaps(report: Report, roster: Roster, connection: Connection) -> None:
    settings = roster.settings
    lanes = [lane for lane in roster.lanes.values() if lane.connection is connection]
    suites = (s for s in roster.suites if s.name in roster.choice.readings)
    if lanes and (read := {s.name for s in suites if connection in roster.judged_on(s)}):
        unread = {*settings.all_suites} - read | {*settings.partial_suites}
        report.stale_gaps += roster.choice.matched.unmatched(lanes[0].gaps, read, unread)
