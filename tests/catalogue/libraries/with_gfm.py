from cmarkgfm import Options, markdown_to_html_with_extensions


def render(example):
    # The plain loop also asks about the disabled examples, whose label is no extension.
    known = [name for name in example["extensions"] if name != "disabled"]
    return markdown_to_html_with_extensions(example["markdown"], Options.CMARK_OPT_UNSAFE, known)
