"""A MkDocs hook that adds to the site the files outside docs/ that the manual links to.

The pages link to examples by their paths in the repository, so that the links work there. MkDocs
knows only docs/, so this copies each linked file into the site and points the link at the copy.
"""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")


def target_of(link: str, page: File) -> Path:
    """The file that a link leads to. For a folder, that is its README."""
    target = (Path(page.abs_src_path).parent / link).resolve()
    return target / "README.md" if target.is_dir() else target


def place_in_site(file: Path, config: MkDocsConfig) -> str:
    docs = Path(config.docs_dir).resolve()
    return file.relative_to(docs if file.is_relative_to(docs) else docs.parent).as_posix()


def on_files(files: Files, config: MkDocsConfig) -> Files:
    unread = list(files.documentation_pages())
    while unread:
        page = unread.pop()
        for link in RELATIVE_LINK.findall(page.content_string):
            target = target_of(link, page)
            if target.is_file() and (place := place_in_site(target, config)) not in files.src_uris:
                copy = File.generated(config, place, abs_src_path=str(target))
                files.append(copy)
                if copy.is_documentation_page():
                    unread.append(copy)
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, **_: Any) -> str:
    def link_in_site(link: re.Match[str]) -> str:
        target = target_of(link[0], page.file)
        if not target.is_file():
            return link[0]  # MkDocs reports it.
        return posixpath.relpath(place_in_site(target, config), Path(page.file.src_uri).parent)

    return RELATIVE_LINK.sub(link_in_site, markdown)
