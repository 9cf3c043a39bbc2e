import csv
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
        ("s.txt", f"{A}\r{B}".encode("utf-16")),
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


X = "https://x.example/"


@pytest.mark.parametrize(
    "text",
    [
        f"Name,Website,Logo URL\nA,{A},{X}a\nB,{B},{X}b\nD,,{X}d",
        f"Company website;Profile link;Facebook\n{A};{X}a;{X}f\n{B};{X}b;",
        f"Site,Start URL\nAlpha.com,{A}\nBeta.com,{B}",
        f"Firma,Adresse\nAlpha.com,{A}\nBeta,{B}",
        f"Alpha,{X}a.png,{A}\nBeta,{X}b.png,{B}",
        f"Name,URL\nAlpha,{A}\n#1 Furniture,{B}",
        f'Name,URL\n"#Hash",{A}\n# Closed,{X}\nBeta,{B}',
        f"#,URL,Logo\n1,{A},{X}\n2,{B},{X}",
        f"# name,url,logo\nA,{A},{X}\nB,{B},{X}",
        f"Source: {X}\n{X}report\nSupplier sites, March\nName,URL\nA,{A}\nName,URL\nB,{B}",
        f'Name,URL,Notes\nA,{A},"two\n# lines, see\n{X}"\n"Best" B,{B},32" screens',
        f"Name,URL\nA,{A}\nB,<{B}>",
        f'Name,URL\nBoth,"{A}\n{B}"',
        f"| Name | URL |\n|---|---|\n| A | {A} |\n| B | {B} |",
        f"{A}, {B},\n{B}, {A}",
        f"1. a.example\n2) {B}  # {X}",
        f"{A};\n\u200e{B};",
    ],
)
@pytest.mark.parametrize("name", ["s.txt", "s.csv"])
def test_other_columns_bullets_and_comments_are_left_out(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert urls(tmp_path / name) == [A, B]


@pytest.mark.parametrize(
    "path", ["wiki/Tea_(meal)", "map/51.5,0.12", "a;v=1", "web/2020/http://b.example/", "a b.html"]
)
def test_a_url_keeps_its_own_punctuation(tmp_path, path):
    (tmp_path / "s.csv").write_text(f"url\n{A}{path}\n")
    assert urls(tmp_path / "s.csv") == [A + path.replace(" ", "%20")]


def test_the_column_and_every_line_left_out_are_said(tmp_path, caplog):
    (tmp_path / "s.csv").write_text(f"Shops\nName,Website,Logo\nA,{A},{X}\nD,,{X}\n# E,{X},\nB,{B},\n")
    (tmp_path / "plain.txt").write_text(f"# ours\n{A}\n\n{B}\n")
    assert urls(tmp_path / "s.csv") == urls(tmp_path / "plain.txt")
    assert caplog.messages == [
        f"{tmp_path / 's.csv'}: took the column 'Website', not 'Logo'; left out a comment with a URL (line 5), "
        "a title (line 1), a row without a URL (line 4)"
    ]


def test_a_table_in_any_dialect_gives_each_rows_url(tmp_path):
    rng = Random(2)
    words = ["Ann, Ltd", "#1 Beds", '32" TVs', "Shop.com", "a;b|c", "two\nlines", "", "4,50", "Café", f"{X}logo.png"]
    for _ in range(150):
        header = rng.sample(["Name", "Notes", "Logo URL", rng.choice(["Website", "URL", "Link"])], 4)
        column = next(index for index, name in enumerate(header) if name in ("Website", "URL", "Link"))
        wanted = [f"https://s{n}.example/{rng.choice(['', 'a,b', 'x?q=1;2'])}" for n in range(rng.randint(1, 5))]
        rows = [[url if index == column else rng.choice(words) for index in range(4)] for url in wanted]
        with (tmp_path / "s.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter=rng.choice(",;\t|"), quoting=rng.choice([0, 1]))
            writer.writerows([*rng.choice([[], [["Our sites"], []]]), header, *rows])
        assert urls(tmp_path / "s.csv") == wanted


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
        (f"http//a.example\n{B}".encode(), "line 1: 'http//a.example'"),
        (f"Alpha,https:/a.example\nBeta,{B}".encode(), "line 1: 'https:/a.example'"),
        (f"Name,URL\nAlpha,soon\nBeta,{B}".encode(), "line 2: 'soon'"),
        (f"Name,Website,Logo\nAlpha,a example,{X}".encode(), "line 2: 'a example'"),
        (f'Name,URL,Notes\nA,{A},"32 inch\nB,{B},x'.encode(), "line 2: a quote is not closed"),
        (f'Name,URL,Notes\nA,{A},"32 inch\nB,{B},40"'.encode(), "line 2: a quote is not closed"),
        (f"Name,Shop,Blog\nA,{A},{X}".encode(), "line 1: the columns 'Shop' and 'Blog' have URLs"),
        (f"Name,URL\n#Hash,{A}".encode(), "line 2: cannot tell whether '#Hash' starts a comment"),
        (f"Name,URL\nA,{A}map/1,2".encode(), "line 2: it has more cells than the header"),
        (f"{A} (was {X})".encode(), "line 1: .* keep only the URL"),
        (f"{A}?q=red shoes".encode(), "line 1: .* keep only the URL"),
        (f"{A},first\n{B}".encode(), "line 1: .* keep only the URL"),
        (f"Alpha: {A}\n{B}".encode(), "line 1: .* keep only the URL"),
        (f"Name,URL\nA,{A} (main)\nB,{B}".encode(), "line 2: .* keep only the URL"),
        (f"Exported from crm.example today\n{A}".encode(), "line 1: .* keep only the URL"),
        pytest.param(b"a" * 100_001, "line 1: it is longer", id="long"),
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
