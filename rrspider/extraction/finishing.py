"""From what a wrapper read to what the user asked for."""

from __future__ import annotations

from rrspider.documents import Document
from rrspider.extraction.identity import choose_key, identities
from rrspider.extraction.items import Extracted
from rrspider.extraction.loose import read_alone, read_safely
from rrspider.extraction.options import Options
from rrspider.extraction.template import Layout, Template
from rrspider.extraction.values import padded, paths_of
from rrspider.wrapper import Reading


class Finisher:
    def __init__(self, options: Options) -> None:
        self._options = options

    def read(self, document: Document, template: Template, layout: int | None) -> Extracted:
        chosen = template.layout(layout)
        reading = read_alone(document, template) if template.loose else read_safely(document, chosen)
        return self.finish(document, template, chosen, reading)

    def finish(self, document: Document, template: Template, layout: Layout, reading: Reading) -> Extracted:
        data, records = reading.data, reading.records
        if len(template.layouts) > 1:
            data = padded(data, template.fields)
            if main := dict(paths_of(template.fields)).get(layout.model.main_list or ""):
                records = [padded(record, main.children) for record in records]
        extracted = Extracted(None, document.url, template.name, layout.number, data, records, reading.fit)
        if records and self._options.records:
            key = template.key or choose_key([records])
            extracted.identities = identities(records, key, template.site, document.url)
        return extracted
