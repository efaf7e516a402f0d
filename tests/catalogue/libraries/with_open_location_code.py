from openlocationcode import openlocationcode as olc


def encode(place):
    return olc.encode(place["latitude"], place["longitude"], place["length"])


def decode(code):
    area = olc.decode(code)
    return {
        "length": area.codeLength,
        "south": area.latitudeLo,
        "west": area.longitudeLo,
        "north": area.latitudeHi,
        "east": area.longitudeHi,
    }


def classify(code):
    return {"valid": olc.isValid(code), "short": olc.isShort(code), "full": olc.isFull(code)}


def shorten(near):
    return olc.shorten(near["code"], near["latitude"], near["longitude"])


def recover_nearest(near):
    return olc.recoverNearest(near["code"], near["latitude"], near["longitude"])
