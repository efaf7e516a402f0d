import jsone


def render(test):
    try:
        return {"result": jsone.render(test["template"], {"now": test["now"]} | test["context"])}
    except jsone.JSONTemplateError as error:
        return {"error": {"message": str(error)}}
