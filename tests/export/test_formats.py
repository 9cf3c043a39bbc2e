import csv
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from rrspider.errors import UserError
from rrspider.export.folder import MANIFEST
from rrspider.export.formats import writer_of, xlsx
from rrspider.export.table import ColumnType, TableColumn, TypedTable

TARGETS = {"csv": "out", "parquet": "out", "sqlite": "out.sqlite", "xlsx": "out.xlsx"}
TYPED = [TableColumn(kind.value, kind) for kind in ColumnType]
VALUES = ["007", -3, Decimal("51.70"), date(2024, 3, 5), datetime(2024, 3, 5, 14), datetime(2024, 3, 5, tzinfo=UTC)]


def table(name="t", columns=TYPED, rows=(VALUES,)):
    keyed = [[str(number), *row] for number, row in enumerate(rows)]
    return TypedTable(name, name, [TableColumn("id"), *columns], len(keyed), lambda: iter(keyed))


def texts(*values, name="t"):
    return table(name, [TableColumn("text", longest=max(map(len, values)))], [[value] for value in values])


def write(format_, folder, *tables):
    if format_ == "parquet":
        pytest.importorskip("pyarrow")
    writer_of(format_)(tables, folder / TARGETS[format_])
    return folder / TARGETS[format_]


def query(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_csv_has_plain_numbers_iso_dates_and_no_formula(tmp_path):
    folder = write("csv", tmp_path, table(), texts("=1+1", name="f"))
    lines = (folder / "t.csv").read_text().splitlines()
    assert lines[1] == "0,007,-3,51.70,2024-03-05,2024-03-05T14:00:00,2024-03-05T00:00:00+00:00"
    assert list(csv.reader((folder / "f.csv").read_text().splitlines()))[1] == ["0", "'=1+1"]


def test_sqlite_has_types(tmp_path):
    path = write("sqlite", tmp_path, table())
    assert query(path, "SELECT text, integer, number, date FROM t") == [("007", -3, 51.7, "2024-03-05")]


def test_parquet_has_types(tmp_path):
    folder = write("parquet", tmp_path, table(rows=[VALUES, [None, None, None, None, date(2024, 1, 1), None]]))
    first, second = pytest.importorskip("pyarrow.parquet").read_table(folder / "t.parquet").to_pylist()
    assert list(first.values()) == ["0", "007", -3, 51.7, *VALUES[3:]]
    assert second["datetime"] == datetime(2024, 1, 1)


def test_excel_has_types_and_writes_what_it_lacks_as_text(tmp_path):
    rows = sheets(write("xlsx", tmp_path, table(rows=[VALUES, [None, None, None, date(1815, 12, 23), None, None]])))[
        "t"
    ]
    assert rows[1] == ("0", "007", -3, 51.7, datetime(2024, 3, 5), VALUES[4], "2024-03-05T00:00:00+00:00")
    assert rows[2][4] == "1815-12-23"


def test_excel_keeps_formulas_links_and_its_own_markup_as_text(tmp_path):
    values = ["=1+1", "{=A1}", "http://a.test/", "<r><t>x</t></r></is><f>1+1</f><is><r></r>", " a & b "]
    sheet = openpyxl.load_workbook(write("xlsx", tmp_path, texts(*values)))["t"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["B"][1:]] == [(v, "s", None) for v in values]


def test_excel_continues_long_texts_long_tables_and_wide_tables(tmp_path, monkeypatch):
    long = "😀" * 20_000 + "x" * 30_000
    heading, row, _ = sheets(write("xlsx", tmp_path, texts(long, "short")))["t"]
    assert heading == ("id", "text", "text_part2", "text_part3")
    assert "".join(row[1:]) == long
    assert max(len(part.encode("utf-16-le")) // 2 for part in row) <= xlsx.MAX_TEXT

    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    monkeypatch.setattr(xlsx, "MAX_COLUMNS", 5)
    found = sheets(write("xlsx", tmp_path, table(rows=[VALUES] * 3)))
    assert {name: (len(rows), len(rows[0])) for name, rows in found.items() if name != "contents"} == {
        "t": (3, 5),
        "t_2": (2, 5),
        "t___2": (3, 3),
        "t___2_2": (2, 3),
    }


def test_excel_shortens_names_and_says_which_is_which(tmp_path):
    names = [f"a_very_long_host_name_{middle}_example_product__reviews" for middle in "ab"]
    found = sheets(write("xlsx", tmp_path, *(texts(name, name=name) for name in names)))
    assert [found[sheet][1][1] for sheet, *_ in found["contents"][1:]] == names


def test_sqlite_splits_a_table_that_is_too_wide(tmp_path):
    path = write(
        "sqlite", tmp_path, table("t", [TableColumn(f"c{n}") for n in range(2500)], [list(map(str, range(2500)))])
    )
    assert query(path, "SELECT c0, c2499 FROM t JOIN t___2 USING (id)") == [("0", "2499")]


@pytest.mark.parametrize("format_", TARGETS)
@pytest.mark.parametrize("again", [False, True])
def test_a_failed_export_leaves_everything_as_it_was(tmp_path, format_, again):
    def rows():
        yield ["1", "new"]
        raise OSError(28, "No space left on device")

    if again:
        write(format_, tmp_path, texts("old"))
    before = files(tmp_path)
    with pytest.raises(UserError, match=r"cannot write .*: No space left on device"):
        write(format_, tmp_path, texts("new"), replace(texts("a", "b", name="u"), rows=rows))
    assert files(tmp_path) == before


def test_a_folder_loses_our_stale_tables_and_none_of_the_users_files(tmp_path):
    folder = write("csv", tmp_path, texts("old"), texts("old", name="stale"))
    (folder / "mine.csv").write_text("mine")
    (folder / "archive").mkdir()
    write("csv", tmp_path, texts("new"))
    assert {path.name for path in folder.iterdir()} == {"t.csv", "mine.csv", "archive", MANIFEST}
    assert list(tmp_path.iterdir()) == [folder]
    with pytest.raises(UserError, match=r"mine\.csv is not from an earlier export"):
        write("csv", tmp_path, texts("newer"), texts("x", name="mine"))
    assert (folder / "mine.csv").read_text() == "mine"
    assert "newer" not in (folder / "t.csv").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux exchanges two folders")
def test_a_folder_changes_at_one_moment_and_stays_the_same_folder(tmp_path, monkeypatch):
    def tables():
        return {path.name: path.read_text() for path in folder.glob("*.csv")}

    def watched(draft, target):
        seen.append(tables())
        if Path(target).name == "t.csv":
            (folder / "saved-meanwhile.txt").write_text("mine too")
        return rename(draft, target)

    folder = write("csv", tmp_path, texts("old"), texts("old", name="u"), texts("old", name="stale"))
    (folder / "mine.csv").write_text("mine")
    before, inode, seen, rename = tables(), folder.stat().st_ino, [], Path.replace
    monkeypatch.setattr(Path, "replace", watched)
    write("csv", tmp_path, texts("new"), texts("new", name="u"), texts("new", name="v"))
    assert sorted(tables()) == ["mine.csv", "t.csv", "u.csv", "v.csv"]
    assert len(seen) > 3
    assert all(state in (before, tables()) for state in seen)
    assert (folder / "saved-meanwhile.txt").read_text() == "mine too"
    assert (folder.stat().st_ino, list(tmp_path.iterdir())) == (inode, [folder])


def test_an_edited_manifest_cannot_reach_outside_and_a_newer_one_is_refused(tmp_path):
    folder = write("csv", tmp_path, texts("old"))
    (tmp_path / "mine.csv").write_text("mine")
    (folder / MANIFEST).write_text('{"format": 1, "files": ["t.csv", "../mine.csv"]}')
    write("csv", tmp_path, texts("new"))
    assert (tmp_path / "mine.csv").exists()
    (folder / MANIFEST).write_text('{"format": 2}')
    with pytest.raises(UserError, match="newer rrspider"):
        write("csv", tmp_path, texts("new"))


def test_a_database_keeps_the_users_tables_and_views(tmp_path):
    path = write("sqlite", tmp_path, texts("old"), texts("old", name="stale"))
    query(path, "CREATE TABLE mine AS SELECT * FROM t")
    query(path, "CREATE VIEW both AS SELECT t.text, mine.text FROM t JOIN mine USING (id)")
    write("sqlite", tmp_path, texts("new"))
    assert query(path, "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1") == [("mine",), ("t",)]
    with pytest.raises(UserError, match='"mine" already exists'):
        write("sqlite", tmp_path, texts("newer"), texts("x", name="mine"))
    assert query(path, "SELECT * FROM both") == [("new", "old")]
