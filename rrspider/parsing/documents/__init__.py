"""From bytes to a tree. A page is parsed once, and links, junk, template and fields all read that tree."""

from rrspider.parsing.documents.formats import unwanted
from rrspider.parsing.documents.limits import Limits, Unreadable
from rrspider.parsing.documents.links import Link, links_of
from rrspider.parsing.documents.reader import Reader, parse
from rrspider.parsing.documents.tree import Document, Node, Script

__all__ = ["Document", "Limits", "Link", "Node", "Reader", "Script", "Unreadable", "links_of", "parse", "unwanted"]
