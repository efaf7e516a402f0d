import chevron


def render(test):
    return chevron.render(test["template"], test["data"], partials_dict=test["partials"])
