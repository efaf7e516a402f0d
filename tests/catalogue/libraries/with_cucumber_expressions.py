from decimal import Decimal

from cucumber_expressions.errors import CucumberExpressionError
from cucumber_expressions.expression import CucumberExpression
from cucumber_expressions.expression_parser import CucumberExpressionParser
from cucumber_expressions.expression_tokenizer import CucumberExpressionTokenizer
from cucumber_expressions.parameter_type_registry import ParameterTypeRegistry
from cucumber_expressions.regular_expression import RegularExpression


def _outcome(work):
    try:
        return {"result": work()}
    except CucumberExpressionError as error:
        return {"error": {"message": str(error)}}


def _is_big(value):
    return isinstance(value, Decimal) or (isinstance(value, int) and value.bit_length() > 64)


def _arguments(kind, test):
    found = kind(test["expression"], ParameterTypeRegistry()).match(test["text"])
    return found and [str(each.value) if _is_big(each.value) else each.value for each in found]


def tokenize(text):
    return _outcome(lambda: [t.to_json() for t in CucumberExpressionTokenizer().tokenize(text)])


def parse(text):
    return _outcome(lambda: CucumberExpressionParser().parse(text).to_json())


def to_regex(text):
    return CucumberExpression(text, ParameterTypeRegistry()).regexp


def match_text(test):
    return _outcome(lambda: _arguments(CucumberExpression, test))


def match_regex(test):
    return _arguments(RegularExpression, test)
