"""Prints a document for the cross-check, with the error that its argument gives."""

import json
import sys
from pathlib import Path

sides = json.loads(Path(sys.argv[1]).read_text())
areas = [{"id": name, "value": n * n + float(sys.argv[2]) * n} for name, n in sides.items()]
print(json.dumps({"areas": areas}))
