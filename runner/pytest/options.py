"""What pytest's own flags and settings mean for a run."""

from types import FrameType
from typing import Any

import pytest

from ...adapters.caller import Debugger
from ..plan import Options


def options_from(config: pytest.Config) -> Options:
    return Options(
        jobs=1 if hasattr(config, "workerinput") else None,
        is_embedded=True,
        import_path=tuple(map(str, config.getini("pythonpath"))),
        debugger=_debugger(config),
    )


def _debugger(config: pytest.Config) -> Debugger | None:
    is_required = config.getoption("vecrun_in_process")
    traces, stops_at_failures = config.getoption("trace", False), config.getoption("usepdb", False)
    if not (is_required or traces or stops_at_failures):
        return None
    return Debugger(
        is_required=bool(is_required),
        on_entry=_trace if traces else None,
        keeps_frames=bool(stops_at_failures),
        exits=(pytest.exit.Exception,),
    )


def _trace(frame: FrameType) -> None:
    """pytest's public `set_trace` can stop only in its caller, and this frame is the user's."""
    from _pytest.debugging import pytestPDB

    debugging: Any = pytestPDB
    debugging._init_pdb("runcall").set_trace(frame)
