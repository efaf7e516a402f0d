import contextlib

from ada_url import URL

_GETTERS = "href protocol username password host hostname port pathname search hash"


def assign(test):
    url = URL(test["href"])
    with contextlib.suppress(ValueError):
        setattr(url, test["setter"], test["value"])
    return {name: getattr(url, name) for name in _GETTERS.split()}
