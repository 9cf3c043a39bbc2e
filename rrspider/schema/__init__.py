"""One schema across sites: which of a template's columns holds each field that a user asks for."""

from rrspider.schema.choosing import choose
from rrspider.schema.picks import Choice, project

__all__ = ["Choice", "choose", "project"]
