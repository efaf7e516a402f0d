"""A process in a job object of its own, by which Windows ends all of its descendants."""

import ctypes
import subprocess
import sys
import threading
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_KILL_ON_JOB_CLOSE = 0x2000
_EXTENDED_LIMIT_INFORMATION = 9
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are used."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("most_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_and_scheduling", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_sizes", ctypes.c_size_t * 4),
    )


def _checked(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class WindowsJob:
    """Windows closes the job when vecrun ends, however that happens, so nothing outlives it."""

    def __init__(self, words: list[str], _is_service: bool, **options: Any) -> None:
        self._lock = threading.Lock()
        self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        try:
            limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
            pointer, size = ctypes.byref(limits), ctypes.sizeof(limits)
            _checked(
                _kernel.SetInformationJobObject(
                    self._job, _EXTENDED_LIMIT_INFORMATION, pointer, size
                )
            )
            self.process = self._start_inside(words, options)
        except BaseException:
            self.kill()
            raise

    def _start_inside(self, words: list[str], options: dict[str, Any]) -> subprocess.Popen[bytes]:
        # It starts suspended, so that it has no child before it is in the job.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        process: Any = subprocess.Popen(words, creationflags=flags, **options)
        handle = wintypes.HANDLE(process._handle)
        try:
            _checked(_kernel.AssignProcessToJobObject(self._job, handle))
        except OSError:
            process.kill()
            raise
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)
        return process

    def kill(self) -> None:
        with self._lock:
            job, self._job = self._job, None
        if job:
            _kernel.TerminateJobObject(job, 1)
            _kernel.CloseHandle(job)
