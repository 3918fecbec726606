"""Other kinds of markup, as Markdown: HTML, Word, notebooks, and underlined headings."""

import io
import re
import zipfile

from ingest.documents.parsers.parts import lines_of
from mori_common.redaction import redact
from mori_common.text import clean, with_plain_spaces
from mori_common.upload_rules import MAX_FILE_BYTES, Skipped

_NOT_CONTENT = "head, script, style, template, noscript, nav, svg, img, [role=navigation], [hidden]"
_RULER = re.compile(r"([=\-~^*#+\"'])\1{2,}\s*")
_NOT_A_TITLE = re.compile(r"\s*$|\s{4}|[-*+>] |[|#<]|\.\. |.*[.:,]$")


def is_html(path: str, text: str) -> bool:
    is_named_so = path.lower().endswith((".html", ".htm", ".xhtml"))
    return is_named_so or text[:20].lower().startswith("<!doctype html")


def from_html(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "lxml")
    for element in page.select(f"{_NOT_CONTENT}, a.headerlink"):
        element.extract()
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        strip=["a"],
        escape_underscores=False,
        escape_asterisks=False,
        table_infer_header=True,
        wrap=True,
        wrap_width=None,
    )
    # Again, since a tag or an entity may have split a secret.
    return redact(with_plain_spaces(clean(converter.convert_soup(page))))


def from_docx(content: bytes) -> str:
    import mammoth

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(
            entry.file_size for entry in archive.infolist() if "/media/" not in entry.filename
        )
    if size > MAX_FILE_BYTES:
        raise Skipped(f"too large once unpacked: the limit is {MAX_FILE_BYTES // 2**20} MiB")
    options = {"style_map": "p.Title => h1:fresh", "convert_image": lambda _: []}
    return from_html(mammoth.convert_to_html(io.BytesIO(content), **options).value)


def from_notebook(text: str) -> str:
    from nbformat import convert, reader

    cells = convert(reader.reads(text), 4).cells  # type: ignore[no-untyped-call]
    return with_plain_spaces(
        "\n\n".join(
            cell.source if cell.cell_type == "markdown" else f"````\n{cell.source}\n````"
            for cell in cells
            if cell.source.strip()
        )
    )


def with_marked_headings(path: str, text: str) -> str:
    """Convert headings to Markdown's. Nothing else changes, so unknown directives lose no text."""
    if path.lower().endswith((".adoc", ".asciidoc")):
        return re.sub(r"(?m)^={1,6}(?= \S)", lambda marks: "#" * len(marks[0]), text)
    is_rst = path.lower().endswith((".rst", ".txt"))
    # In reStructuredText, a style of underline takes its level from where it first appears.
    styles = [] if is_rst else [("=", False), ("-", False)]
    lines: list[str] = []
    for line, is_code in ((line, False) for line in text.split("\n")) if is_rst else lines_of(text):
        above, title = ["", "", *lines[-2:]][-2:]
        if not is_code and _RULER.fullmatch(line) and not _NOT_A_TITLE.match(title):
            style = line[0], above.strip() == line.strip()
            styles += [style] if is_rst and style not in styles else []
            if style in styles and (style[1] or not above.strip() or above[0] in "#."):
                marks = "#" * min(styles.index(style) + 1, 6)
                lines[-1 - style[1] :] = [f"{marks} {title.strip()}"]
                continue
        lines.append(line)
    return "\n".join(lines)
