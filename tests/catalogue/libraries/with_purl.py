from packageurl import PackageURL


def parse(text):
    return PackageURL.from_string(text).to_dict()


def build(parts):
    return PackageURL(**parts).to_string()


def validate(text):
    return PackageURL.from_string(text).to_string()
