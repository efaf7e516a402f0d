"""What `exec` and `http` share: the input goes as bare bytes, and bare bytes come back."""

from typing import Any

from msgspec import UNSET, structs

from ...base import jsontext
from ...base.errors import VecrunError
from ...base.limits import Limits
from ...vectors.model import OutputFormat
from ..model import Answer, JsonText, Request, Unreadable
from .interface import ImplementationSpec


class UnframedSpec(ImplementationSpec, frozen=True, kw_only=True):
    """A kind whose programs know nothing of vecrun's protocol."""

    greets, takes_bare_text = False, True

    def with_unchecked_output(self, answer: Answer) -> Answer:
        """It may answer with any text, so that counts as an output only if one is expected."""
        return structs.replace(answer, output=UNSET)


def input_bytes(request: Request) -> bytes:
    """Bytes and plain text as they are, and anything else as JSON."""
    value = request.value
    if isinstance(value, JsonText):
        return jsontext.dumps(str(value))
    if isinstance(value, str):
        return value.encode(errors="surrogatepass")
    return value if isinstance(value, bytes) else jsontext.dumps(value)


def read_output(
    data: bytes, format: OutputFormat | None, limits: Limits, source: str, key: str
) -> Any:
    """The output in `data`. A message calls it `source`, and names the `key` for the format."""
    try:
        if format == "hex":
            return data.hex()
        return data.decode() if format == "text" else jsontext.loads(data, limits)
    except UnicodeDecodeError:
        why = f'{source} is not UTF-8; {key} = "hex" reads bytes'
    except VecrunError as error:
        fault = "is" if isinstance(error, jsontext.JsonError) else "cannot be read as JSON:"
        why = f'{source} {fault} {error.message}; {key} = "text" or "hex" reads other output'
    return Unreadable(why, data.decode(errors="backslashreplace"))
