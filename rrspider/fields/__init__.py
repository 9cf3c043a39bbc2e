"""From a wrapper's raw values to few, well-named columns. It knows nothing of HTML or of how they were matched."""

from rrspider.fields.field import Data, Field

__all__ = ["Data", "Field"]
