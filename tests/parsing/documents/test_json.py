"""Records in JSON, and what stands around them."""

import json

from rrspider.parsing.documents.json_documents import flattened


def test_keys_that_each_record_has_of_its_own_stay_together_and_lose_nothing():
    rows = flattened([{"name": f"Depot {n}", f"part-{n}": str(n)} for n in range(400)])
    assert [list(row) for row in rows] == [["name", "other"]] * 400
    assert json.loads(rows[7]["other"]) == {"part-7": "7"}
