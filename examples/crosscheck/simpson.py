"""Simpson's rule as one exactly rounded weighted sum. The protocol is the first argument."""

import json
import math
import sys
from pathlib import Path

FUNCTIONS = {"sin": math.sin, "gauss": lambda x: math.exp(-x * x), "reciprocal": lambda x: 1 / x}


def integrate(job: dict) -> dict:
    function, intervals = FUNCTIONS[job["function"]], job["intervals"]
    step = (job["to"] - job["from"]) / intervals
    weights = [1, *(4 if i % 2 else 2 for i in range(1, intervals)), 1]
    total = math.fsum(w * function(job["from"] + i * step) for i, w in enumerate(weights))
    return {"id": job["id"], "points": len(weights), "value": total * step / 3}


protocol = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
result = {
    "implementation": {"name": "simpson.py", "version": "1.0", "revision": "1"},
    "integrals": [integrate(job) for job in protocol["integrals"]],
}
print(json.dumps(result, indent=2))
