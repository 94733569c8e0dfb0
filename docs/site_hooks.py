"""Lets one set of links serve both the repository and the site.

The pages link to files outside docs/, which MkDocs does not see. The site gets those files beside its pages,
and each link loses the step into or out of docs/.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
PAGES = ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")
ATTACHMENTS = ("LICENSE", "CITATION.cff", "examples/*.*", "tests/openmm/data/force-*.xml")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for pattern in (*PAGES, *ATTACHMENTS):
        for path in sorted(ROOT.glob(pattern)):
            files.append(File.generated(config, path.relative_to(ROOT).as_posix(), abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    return markdown.replace("](docs/" if page.file.src_uri in PAGES else "](../", "](")
