import sqlite3

import pytest

from rrspider.errors import UserError
from rrspider.state import State, Verdict, open_states
from rrspider.state.schema import FORMAT

URL = "http://a.example/p"


def test_only_what_was_committed_lasts(tmp_path):
    state = State(tmp_path, write=True)
    page = state.pages.put(URL, URL, b"<p>one", fetched_at=1.0, headers={"etag": "x"})
    state.pages.settle(page, "a.example/p", 0, [{"data": {"text": "one"}}])
    state.pages.moved(f"{URL}-old", URL)
    state.site_stats["a.example"].skip("not found", URL)
    state.commit()
    state.pages.put(URL, URL, b"<p>two", fetched_at=2.0)
    state.close()
    with State(tmp_path, write=False) as state:
        row = state.pages.find(f"{URL}-old")
        assert (row.verdict, row.headers, state.pages.body(row.id)) == (Verdict.KEPT, {"etag": "x"}, b"<p>one")
        assert state.pages.items(row.id) == [{"data": {"text": "one"}}]
        assert [record.skipped for record in state.site_stats] == [{"not found": 1}]


def test_one_writer_at_a_time_and_readers_beside_it(tmp_path):
    with State(tmp_path, write=True):
        with pytest.raises(UserError, match="is in use"):
            State(tmp_path, write=True)
        State(tmp_path, write=False).close()
    State(tmp_path, write=True).close()


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    with State(tmp_path, write=True) as state:
        state.db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(UserError, match="newer rrspider"):
        State(tmp_path, write=True)
    assert sqlite3.connect(tmp_path / "state.sqlite").execute("PRAGMA user_version").fetchone() == (FORMAT + 1,)


def test_a_damaged_or_missing_folder_is_one_line(tmp_path):
    with pytest.raises(UserError, match="no crawl is stored"):
        open_states([tmp_path])
    (tmp_path / "state.sqlite").write_text("not a database, " * 20)
    with pytest.raises(UserError, match="cannot open the state folder"):
        State(tmp_path, write=True)
