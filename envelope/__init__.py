"""Signed envelopes: build, sign and verify them. The reference for vecrun's own suite."""

from .adapter import handle
from .signer import Signer, build
from .state import State
from .verifier import Verdict, accept, verify
from .wire import Envelope, canonical_body, sigil

__version__ = "1"

__all__ = [
    "Envelope",
    "Signer",
    "State",
    "Verdict",
    "accept",
    "build",
    "canonical_body",
    "handle",
    "sigil",
    "verify",
]
