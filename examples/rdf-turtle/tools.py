"""The plug-ins that the W3C Turtle suite needs."""

from urllib.parse import urljoin

from rdflib import RDF, Graph, Namespace, URIRef
from rdflib.compare import isomorphic

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")


def read_manifest(data: bytes, options: dict) -> list[dict]:
    """A record for each entry of the manifest, in its order. Files are named as they lie."""
    base = options["base"]
    graph = Graph().parse(data=data, format="turtle", publicID=base)
    records = []
    for test in graph.items(graph.value(URIRef(base), MF.entries)):
        record = {"name": test.fragment, "type": graph.value(test, RDF.type).fragment}
        for role in ("action", "result"):
            if file := graph.value(test, MF[role]):
                record[role] = file.removeprefix(base)
        records.append(record)
    return records


def address(base: str, file: str) -> str:
    """A test is parsed as if it had been fetched from the suite's own site."""
    return urljoin(base, file)


def same_graph(expected: str, observed: str) -> bool:
    """Two N-Triples texts hold one graph if only the names of their blank nodes differ."""
    return isomorphic(*(Graph().parse(data=text, format="nt") for text in (expected, observed)))
