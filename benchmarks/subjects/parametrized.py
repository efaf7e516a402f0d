"""The Ed25519 vectors as one would run them with pytest alone."""

import contextlib

import pytest
from bare_loops import load
from cryptography.exceptions import InvalidSignature
from ed25519 import verify


@pytest.mark.parametrize("vector", load("ed25519.json")["vectors"], ids=lambda each: each["id"])
def test_vector(vector: dict) -> None:
    is_valid = vector["expected"]["verdict"] == "valid"
    with contextlib.nullcontext() if is_valid else pytest.raises(InvalidSignature):
        verify(vector["inputs"])
