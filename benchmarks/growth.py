"""Whether ten times the job takes at most twelve times the CPU: `growth.py [WORD...]`.

Each job runs at two sizes, as a whole command with its child processes. It exits 1 if a ratio is
over the bound.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from growing_jobs import JOBS, Job
from tabulate import tabulate

BOUND = 12


def cpu_seconds(job: Job, size: int) -> float:
    """The job's files are written anew each time, because some commands change them."""
    with tempfile.TemporaryDirectory() as name:
        command = job.prepare(Path(name), size)
        programs = Path(sys.executable).parent
        environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            ["vecrun", *command.words], cwd=name, env=environment, capture_output=True, text=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = done.stdout + done.stderr
    if not re.search(command.proof, output):
        sys.exit(f"{job.name} did not do its work:\n{output[-2000:]}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the jobs whose name holds one")
    parser.add_argument("--rounds", type=int, default=3, help="the least time of these counts")
    arguments = parser.parse_args()
    rows = []
    for job in JOBS:
        if not arguments.words or any(word in job.name for word in arguments.words):
            sizes = job.size // 10, job.size
            taken = [[cpu_seconds(job, size) for size in sizes] for _ in range(arguments.rounds)]
            small, large = map(min, zip(*taken, strict=True))
            rows.append(
                [job.name, f"{job.size:,}", f"{small:.2f} s", f"{large:.2f} s", large / small]
            )
            print(f"{job.name}: {large / small:.1f}", file=sys.stderr)
    print(tabulate(rows, ["Job", "Size", "A tenth", "Whole", "Ratio"], "github", floatfmt=".1f"))
    sys.exit(any(row[-1] > BOUND for row in rows))


if __name__ == "__main__":
    main()
