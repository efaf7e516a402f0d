"""The built-in profiles. Each is a subclass of `Profile`, with a row in this table."""

from ...base.table import Table
from ...vectors.profile import Profile

PROFILES: Table[type[Profile]] = Table.of_modules(
    "profile", __package__, {"envelope": "envelope:EnvelopeProfile", "jws": "jws:JwsProfile"}
)
