"""A second export writes the tables of the first, for as long as nothing that they depend on has changed."""

import pytest

from rrspider.demo import Shop
from rrspider.export import exporter, table_cache
from rrspider.export.exporter import Export, StoredPages
from rrspider.extraction import Options
from rrspider.state import State
from tests.harness.stored import shop_pages, store


@pytest.fixture
def export(tmp_path, monkeypatch):
    """export() gives the rows by table, and whether pages were read for them."""
    store(tmp_path, shop_pages(Shop(products=6)))
    rereader, reads = exporter.Rereader, []
    monkeypatch.setattr(exporter, "Rereader", lambda *given: reads.append(given) or rereader(*given))

    def run(**options):
        rows = {}
        reads.clear()
        with State(tmp_path, write=False) as state:
            Export(StoredPages([state]), Options(fixes=tmp_path / "fixes.toml", **options)).run(
                lambda tables: rows.update({table.name: list(map(list, table.rows())) for table in tables})
            )
        return rows, bool(reads)

    return run


def test_the_second_export_reads_no_page(export):
    rows, was_read = export()
    assert was_read and export() == (rows, False)


def test_a_fix_other_fields_or_a_further_page_make_it_read_again(export, tmp_path):
    first, _ = export()
    (tmp_path / "fixes.toml").write_text('["shop.test/product"]\nsku = {drop = true}\n')
    assert len(export()[0]["shop_test_product"][0]) == len(first["shop_test_product"][0]) - 1
    assert "all_sites" in export(fields=("title",))[0]
    store(tmp_path, shop_pages(Shop(products=7)))
    assert len(export(fields=("title",))[0]["all_sites"]) == 7


def test_a_damaged_cache_only_misses(export, tmp_path):
    rows, _ = export()
    path = tmp_path / table_cache.FILE
    path.write_bytes(path.read_bytes()[:200])
    assert export() == (rows, True)
