import ckdl

_STYLE = ckdl.EmitterOptions(
    version=2,
    escape_mode=ckdl.EscapeMode.default,
    float_mode=ckdl.FloatMode(always_write_decimal_point=True, capital_e=True, exponent_plus=True),
)


def reformat(text):
    return ckdl.parse(text, version=2).dump(_STYLE) or "\n"
