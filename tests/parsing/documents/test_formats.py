"""Whatever a server sends is read as what it is, or refused with a reason."""

import gzip
import io
import random
import tarfile
import zipfile
import zlib

import pytest
import xlsxwriter

from rrspider.parsing.documents import Limits, Reader, Unreadable, conversion, links_of, parse, unwanted

PAGE = "<!doctype html><title>Kettle</title><h1>Théière</h1><p>£51.70</p>"


def pdf(content: bytes, extra: bytes = b"") -> bytes:
    packed = zlib.compress(content, 1)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(packed), packed),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32),
    ]
    body, index = b"%PDF-1.4\n", b"xref\n0 7\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, source)
    return body + index + b"trailer\n<</Size 7/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n" % (extra, len(body))


def zipped(name: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "text")
    return buffer.getvalue()


def workbook() -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Prices")
        sheet.write_row(0, 0, ["Article", "Price"])
        sheet.write_row(2, 0, ["Kettle <b>", 51.7])
    return buffer.getvalue()


def tarball() -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("empty"))
    return buffer.getvalue()


LEAFLET = b"BT /F 9 Tf 36 720 Td (Descale the kettle once a month with vinegar.) Tj ET"


def test_a_pdf_is_told_by_its_bytes():
    document = parse(pdf(LEAFLET), "http://a.example/page.html", "text/html")
    assert (document.kind, document.body.text()) == ("pdf", "Descale the kettle once a month with vinegar.")


def test_a_workbook_keeps_its_table_without_empty_rows():
    document = parse(workbook())
    assert document.kind == "xlsx"
    rows = [node.text() for node in document.body.elements() if node.tag == "tr"]
    assert rows == ["Article Price", "Kettle <b> 51.7"]


def test_rtf_keeps_links_and_notes():
    link = rb'{\field{\*\fldinst HYPERLINK "http://a.example/more"}{\fldrslt more}}'
    document = parse(rb"{\rtf1\ansi Read " + link + rb"{\footnote Free}\par}")
    assert [link.url for link in links_of(document)] == ["http://a.example/more"]
    assert document.kind == "rtf" and "Free" in document.body.text()


def test_text_keeps_headings_and_links():
    document = parse(b"# Care\r\nUse <b>no</b> soap: http://a.example/care?a=1&b=2.\r\n", "", "text/plain")
    assert document.kind == "text" and document.body.find("h1").text() == "Care"
    assert "<b>no</b>" in document.body.text()
    assert [link.url for link in links_of(document)] == ["http://a.example/care?a=1&b=2"]


def test_xml_gives_its_text_and_links():
    xml = '<?xml version="1.0" encoding="koi8-r"?><feed><title>Чай &amp; мёд</title><link href="/a"/></feed>'
    document = parse(xml.encode("koi8-r"), "http://a.example/", "text/html")
    assert (document.kind, document.body.text()) == ("xml", "Чай & мёд")
    assert [link.url for link in links_of(document)] == ["http://a.example/a"]


def test_xml_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("private")
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    dtd = f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    assert parse(f'<?xml version="1.0"?>{dtd}<r a="&e12;">kept&e12;&file;</r>'.encode()).body.text() == "kept"


@pytest.mark.parametrize("content_type", [None, "application/octet-stream", "text/plain", "image/png", "text/xml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_html_is_html_in_any_encoding_and_under_any_type(encoding, content_type):
    document = parse(PAGE.encode(encoding), "", content_type)
    assert (document.kind, document.body.text()) == ("html", "Théière £51.70")


@pytest.mark.parametrize("start", ["\0" * 200, '<?xml version="1.0"?>\n', "<!-- saved -->", "Warning: line 3\n"])
def test_html_is_html_after_odd_starts(start):
    assert parse((start + PAGE).encode()).body.find("h1").text() == "Théière"


def test_undeclared_cyrillic_is_guessed():
    assert parse("<p>Чайник из меди".encode("cp1251")).body.text() == "Чайник из меди"


def test_a_lone_pound_sign_is_guessed_by_the_sites_country():
    assert parse(b"<p>Price \xa35.00", "https://shop.co.uk/").body.text() == "Price £5.00"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"\x89PNG\r\n\x1a\n", "image"),
        (b'<?xml version="1.0"?><svg/>', "image"),
        (b"\0\0\0\x18ftypmp42", "video"),
        (zipped("photos/1.txt"), "archive"),
        (zipped("META-INF/MANIFEST.MF"), "archive"),
        (gzip.compress(b"<p>"), "archive"),
        (PAGE.encode("utf-16-le"), "neither"),
        (random.Random(1).randbytes(5000), "neither"),
        (b'<?xml version="1.0"?><note>&#xD800;</note>', "broken XML"),
        (b"%PDF-1.4\nnothing", "broken"),
        (pdf(LEAFLET, b"/Encrypt 6 0 R/ID[(a)(a)]"), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_reason(body, reason):
    with pytest.raises(Unreadable, match=reason):
        parse(body)


def test_a_document_that_inflates_is_stopped(monkeypatch):
    monkeypatch.setattr(conversion, "MAX_MEMORY", 60 * 2**20)
    assert parse(pdf(LEAFLET)).kind == "pdf"
    with pytest.raises(Unreadable):
        parse(pdf(LEAFLET + b" " * 80 * 2**20))


def test_the_size_limit_is_for_the_html_and_not_the_file():
    assert Reader(Limits(html_bytes=1000)).read(workbook()).kind == "xlsx"
    with pytest.raises(Unreadable, match="RRSPIDER_MAX_HTML_SIZE"):
        Reader(Limits(html_bytes=50)).read(workbook())


def test_downloads_are_stopped_only_when_they_cannot_be_read():
    assert all(map(unwanted, [b"\xff\xd8\xff\xe0", b"wOF2\0", b"\x7fELF", b"ID3\x03", zipped("a.jpg"), tarball()]))
    readable = [workbook(), pdf(b""), gzip.compress(b"<urlset>"), b"BMW cars", b"MZ bikes", PAGE.encode("utf-16")]
    assert not any(unwanted(body[:size]) for body in readable for size in (1, 4, 29, 33, 1000))


def test_damaged_text_formats_are_read_or_refused():
    rng = random.Random(0)
    samples = [PAGE.encode(), b'<?xml version="1.0"?><!DOCTYPE r><r a="1"><b>x</b></r>', b'a,"b"\n1,2']
    read = 0
    for _ in range(600):
        body = bytearray(rng.choice(samples))
        for _ in range(rng.randrange(4)):
            body[rng.randrange(len(body))] = rng.randrange(256)
        try:
            read += parse(bytes(body), "", rng.choice([None, "text/csv", "text/xml"])).body.tag == "body"
        except Unreadable as problem:
            assert len(str(problem)) < 60
    assert read > 400
