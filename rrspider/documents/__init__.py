"""From bytes to a tree. A page is parsed once, and links, junk, template and fields all read that tree."""

from rrspider.documents.document import Document, Script
from rrspider.documents.formats import unwanted
from rrspider.documents.limits import Limits, Unreadable
from rrspider.documents.links import Link, links_of
from rrspider.documents.reader import Reader, parse
from rrspider.documents.tree import Node

__all__ = ["Document", "Limits", "Link", "Node", "Reader", "Script", "Unreadable", "links_of", "parse", "unwanted"]
