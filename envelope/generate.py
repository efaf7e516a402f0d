"""Writes the envelope suite: `python -m vecrun.envelope.generate OUT_DIR`."""

import argparse
import json
from pathlib import Path

from .catalogue import vectors
from .mint import SEEDS, public_key, sigil_of


def render() -> bytes:
    """The suite's file: ASCII, and the same bytes on every run and platform."""
    suite = {
        "format": "vecrun/1",
        "profile": "envelope",
        "description": "Signed envelopes, version 1. Written by vecrun.envelope.generate.",
        "keys": {
            name: {
                "algorithm": "ed25519",
                "seed_hex": seed_hex,
                "public_key_hex": public_key(name).hex(),
                "sigil": sigil_of(name),
            }
            for name, seed_hex in SEEDS.items()
        },
        "vectors": vectors(),
    }
    return (json.dumps(suite, indent=2, allow_nan=False) + "\n").encode("ascii")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m vecrun.envelope.generate", description="Write OUT_DIR/envelope.json."
    )
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="made if it is missing")
    target: Path = parser.parse_args().out_dir / "envelope.json"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(render())
    except OSError as error:
        raise SystemExit(f"error: cannot write {target}: {error.strerror}") from None


if __name__ == "__main__":
    main()
