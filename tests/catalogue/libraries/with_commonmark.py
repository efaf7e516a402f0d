from markdown_it import MarkdownIt


def render(markdown):
    return MarkdownIt("commonmark").render(markdown)
