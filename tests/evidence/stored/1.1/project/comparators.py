def same_letters(expected, observed):
    return expected.lower() == observed.lower()
