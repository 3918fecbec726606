"""Word, HTML, notebooks, PDFs and each harness's transcripts."""

import io
import json
import zipfile

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from mori_common.upload_rules import Skipped, safe_content
from tests.ingest.support import NOTES, RULE, ingest, notes, read
from tests.support.server import SHOP
from tests.support.services import outside_data

TOKEN = "ghp_" + "a1B2" * 9


def docx(*paragraphs):
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>'
        + "".join(f'<w:r><w:t xml:space="preserve">{run}</w:t></w:r>' for run in runs)
        + "</w:p>"
        for style, *runs in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>',
        )
    return data.getvalue()


def notebook(*cells):
    output = {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo"}, "metadata": {}}
    made = [
        {"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in cells
    ]
    made = [cell | {"outputs": [output]} if cell["cell_type"] == "code" else cell for cell in made]
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def pdf(text):
    writer, stream = PdfWriter(), DecodedStreamObject()
    page = writer.add_blank_page(200, 200)
    font = {
        NameObject(k): NameObject(v)
        for k, v in (("/Subtype", "/Type1"), ("/BaseFont", "/Helvetica"))
    }
    fonts = DictionaryObject({NameObject("/F"): DictionaryObject(font)})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    stream.set_data(f"BT /F 12 Tf 9 99 Td ({text}) Tj ET".encode())
    page.replace_contents(stream)
    writer.write(data := io.BytesIO())
    return data.getvalue()


HTML = (
    "<!DOCTYPE html><html><head><title>x</title><style>p {color: red}</style></head><body>"
    "<nav>Home</nav><script>alert(1)</script><h1>Payments</h1>"
    f"<p>{RULE.replace(' ', '&nbsp;', 2).replace(' cards ', chr(10) + '<a href=x>cards</a> ')}</p>"
    "<p>The terminal is grey.</p></body></html>"
)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (
            "a.DOCX",
            docx(("Heading1", "Payments"), ("", RULE[:9], RULE[9:]), ("", "The terminal is grey.")),
        ),
        ("a.html", HTML),
        ("a.htm", HTML.encode("cp1252")),
        ("a.ipynb", notebook(("markdown", NOTES))),
        ("a.ipynb", notebook(("markdown", NOTES)).encode("utf-16")),
        ("a.md", NOTES.replace(" ", "\u00a0")),
        ("a.rst", NOTES.replace("# Payments", "Payments\n========")),
    ],
    ids=["docx", "html", "html-1252", "notebook", "notebook-16", "no-break", "rst"],
)
def test_it_reads_as_the_markdown_would(path, content):
    assert read(path, content).parts == read("a.md", NOTES).parts


def test_a_notebooks_code_is_kept_and_its_outputs_never_leave_the_machine():
    text = notebook(("code", f'# Load\ntoken = "{TOKEN}"\nload(orders)'))
    sent = safe_content("a.ipynb", text.encode(), []).decode()
    assert ("iVBOR" in sent, TOKEN in sent) == (False, False)
    (part,) = read("a.ipynb", sent).parts
    assert (part.heading, "load(orders)" in part.text) == ("", True)


def test_a_secret_in_a_word_document_is_not_stored():
    (part,) = read("a.docx", docx(("", "Use ", TOKEN[:9], TOKEN[9:]))).parts
    assert part.text.startswith("Use [REDACTED")


@pytest.mark.parametrize("text", ["Use uv.", "Confidential"])
def test_a_short_pdf_is_no_scan(text):
    assert [part.text for part in read("a.pdf", pdf(text)).parts] == [text]


def test_a_word_document_that_unpacks_too_large_is_refused():
    with pytest.raises(Skipped, match="too large once unpacked"):
        read("a.docx", docx(("", " " * 53_000_000)))


def test_a_damaged_file_is_reported_and_stops_no_other(alice):
    damaged = {"a.docx": docx(("", "x"))[:-30], "b.ipynb": '{"cells": [', "c.docx": docx(("", "<"))}
    odd = "---\n? [a]\n: !!bool x\ndate: 2024-13-45\n---\n" + NOTES
    report = ingest(alice, {**damaged, "odd.md": odd})
    assert [note.partition(",")[0] for note in notes(report).values()] == ["damaged"] * 3 + [""]
    assert (report["status"], len(report["proposals"])) == ("complete", 1)


def test_a_checklist_with_no_break_spaces_reads_like_a_clean_one(alice):
    clean = "- [ ] Refunds are fast\n  1. [x] Tax is shown"
    for text, added in ((clean.replace(" ", "\u00a0"), 2), (clean, 0)):
        answer = alice.post("/api/requirements/import", {"markdown": text, "project": SHOP})
        assert answer == {"added": added, "known": 2 - added}


@pytest.mark.parametrize(
    "harness", ["claude-code", "codex", "copilot", "gemini-cli", "qwen-code", "opencode", "cline"]
)
def test_a_recorded_transcript_gives_its_turns_and_none_of_the_hooks(harness):
    (path,) = outside_data("harnesses", harness).glob("transcript.json*")
    parsed = read("renamed.txt", path.read_bytes())
    said = [(part.voice, part.text) for part in parsed.parts if part.voice != "tool"]
    assert [turn for turn in said if "[omitted]" not in turn[1]] == [
        ("prompt", "Check the shop and leave a note."),
        ("reply", "Done: added NOTES.md. Next: fix the missing file."),
    ]
    assert [part.command for part in parsed.parts if part.failed] == ["ls no-such-file"]
    assert (parsed.format, bool(parsed.session_id)) == ("transcript", True)


def test_a_damaged_transcript_is_not_shared_as_a_document():
    turn = {"info": {"role": "user", "sessionID": "s"}, "parts": [{"type": "text", "text": RULE}]}
    export = json.dumps({"info": {"id": "s"}, "messages": [turn]}, indent=2)
    assert read("s.json", f"Exporting session: s\n{export}").format == "transcript"
    with pytest.raises(Skipped, match="damaged"):
        read("s.json", export[:-20])


def test_html_may_leave_out_the_end_tags_that_are_optional():
    page = "<html><head><title>x</title><body><ul><li>One<li>Two</ul>" + "<p>Three" * 600
    assert [part.text for part in read("a.html", page).parts] == ["- One\n- Two", *["Three"] * 600]
