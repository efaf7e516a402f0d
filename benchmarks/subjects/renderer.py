"""markdown-it-py without raw HTML, which fails about a tenth of CommonMark's examples."""

from markdown_it import MarkdownIt

render = MarkdownIt("commonmark", {"html": False}).render
