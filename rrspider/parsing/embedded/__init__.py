"""What a page says about its main subject for machines: JSON-LD, microdata, RDFa, meta tags and application state."""

from rrspider.parsing.embedded.merging import Data, embedded_data

__all__ = ["Data", "embedded_data"]
