from gherkin.stream.gherkin_events import GherkinEvents


def messages(file):
    wanted = GherkinEvents.Options(print_source=False, print_ast=False, print_pickles=True)
    source = {
        "uri": file["uri"],
        "data": file["text"],
        "mediaType": "text/x.cucumber.gherkin+plain",
    }
    return list(GherkinEvents(wanted).enum({"source": source}))
