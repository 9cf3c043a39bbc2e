"""Point it at a site and get clean, named tables.

The public names are `read_table`, `read_tables`, `Wrapper`, `Page` and `Addon`. They load on first use, so that
`import rrspider` is quick and loads neither Scrapy nor scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rrspider.addon import Addon
    from rrspider.dataframes import read_table, read_tables
    from rrspider.items import Page
    from rrspider.wrapper import Wrapper

__version__ = "0.3.0"
__all__ = ["Addon", "Page", "Wrapper", "read_table", "read_tables"]

_HOMES = {"Addon": "rrspider.addon", "Page": "rrspider.items", "Wrapper": "rrspider.wrapper"}
_HOMES |= dict.fromkeys(("read_table", "read_tables"), "rrspider.dataframes")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rrspider' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
