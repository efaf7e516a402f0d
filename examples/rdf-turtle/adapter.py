import rdflib
from rdflib.compare import to_canonical_graph

__version__ = rdflib.__version__


def to_ntriples(turtle: str, base: str) -> str:
    graph = rdflib.Graph().parse(data=turtle, format="turtle", publicID=base)
    # A known gap pins the wrong answer, so the order and the blank nodes must not vary by run.
    lines = to_canonical_graph(graph).serialize(format="nt").split("\n")
    return "\n".join(sorted(lines))
