from ada_url import URL, URLSearchParams

_GETTERS = "href origin protocol username password host hostname port pathname search hash"


def parse(test):
    url = URL(test["input"], test["base"])
    getters = {name: getattr(url, name) for name in _GETTERS.split()}
    return getters | {"searchParams": str(URLSearchParams(url.search))}
