from random import Random

import pytest

from rrspider.crawl.seeds import read_seeds
from rrspider.errors import ArgumentError

A, B = "https://a.example/", "https://b.example/x"


def urls(given):
    return [seed.url for seed in read_seeds(str(given))]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (f"{A},{B}", [A, B]),
        (f" {A} , {B}, ", [A, B]),
        (f"{A} {B}", [A, B]),
        ("a.example,b.example/x,A.example", [A, B]),
        (f"{A}map/51.5,0.12,{B}", [f"{A}map/51.5,0.12", B]),
        (f"{A}news/0,1518,story.html", [f"{A}news/0,1518,story.html"]),
        (f"{A}list.txt", [f"{A}list.txt"]),
        ("bücher.example", ["https://xn--bcher-kva.example/"]),
        ("localhost:8000", ["https://localhost:8000/"]),
    ],
)
def test_seeds_on_the_command_line(given, wanted):
    assert urls(given) == wanted


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.txt", f"\ufeff{A}\r\n\r\n# old\r\n  {B}  # the outlet\r\n{A}".encode()),
        ("s.txt", f"{A}\n{B}\n".encode("utf-16")),
        ("s.txt", f"{A}\r{B}".encode("utf-16-be")),
        ("s.txt", b"Our sites\n\na.example\nb.example/x\n"),
        ("s.txt", f"- {A}\n- {B}".encode()),
        ("s.txt", f"{A};{B}".encode()),
        ("s.txt", f"{A}, {B}".encode()),
        ("s.txt", f"{A}\tThe first\n{B}\tThe second".encode()),
        ("s.csv", f'url\n"{A}"\n"{B}"\n'.encode()),
        ("s.csv", f'name,url,note\n"Ann, Ltd",{A},x\nBo,{B},\n'.encode()),
        ("s.csv", f"{A},first\n{B},second\n".encode()),
        (
            "s.csv",
            "sep=;\nLieferanten 2026;;\n;;\nName;Adresse;Preis\nCafé;a.example;4,50\nBo;b.example/x;1\n".encode(
                "cp1252"
            ),
        ),
        ("s.csv", f"logo,website\n{A}logo.png,a.example\n{B}.png,b.example/x\n".encode()),
        ("s.tsv", f"name\turl\nAnn\t{A}\nBo\t{B}\n".encode()),
    ],
)
def test_seed_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert urls(tmp_path / name) == [A, B]


def test_a_comma_in_a_url_stays_there_in_a_file(tmp_path):
    (tmp_path / "s.txt").write_text(f"{A}a,b\n{A}c,d\n")
    assert urls(tmp_path / "s.txt") == [f"{A}a,b", f"{A}c,d"]


def test_credentials_leave_the_url_and_the_repr():
    (seed,) = read_seeds("https://ann:p%40ss@a.example/")
    assert (seed.url, seed.credentials) == (A, "ann:p@ss")
    assert "p@ss" not in repr(seed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no URL in it"),
        (b"PK\x03\x04", "not plain text"),
        (f"{A}\nnot a site\n".encode(), "line 2: 'not a site'"),
        (f"htp://a.example\n{B}".encode(), "line 1: 'htp://a.example'"),
        (b"ftp://ann:secret@a.example/", "line 1: 'ftp://a.example/'"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, cause):
    (tmp_path / "s.txt").write_bytes(content)
    with pytest.raises(ArgumentError, match=cause):
        read_seeds(str(tmp_path / "s.txt"))


@pytest.mark.parametrize(
    "name", ["missing.txt", "\0.txt", "\ud800.txt", "~nobody-at-all/s.txt", "~\0.txt", "~\ud800.txt"]
)
def test_a_file_that_cannot_be_read_is_refused(name):
    with pytest.raises(ArgumentError, match="cannot read the seed file"):
        read_seeds(name)


def test_any_text_gives_http_urls_or_an_argument_error(tmp_path):
    rng = Random(1)
    pieces = [
        "http://",
        "https://",
        "a.example",
        "[",
        "]",
        ":",
        "@",
        ",",
        ";",
        '"',
        "\n",
        " ",
        "/",
        "#",
        "é",
        "\0",
        "url",
    ]
    for _ in range(400):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 12)))
        (tmp_path / "s.csv").write_text(text)
        for given in (text, tmp_path / "s.csv"):
            try:
                assert all(url.startswith(("http://", "https://")) for url in urls(given))
            except ArgumentError as problem:
                assert "\n" not in str(problem)
