"""Which pages of a site share a template, decided page by page, and what each template is called."""

from rrspider.extraction.templates.naming import name_for
from rrspider.extraction.templates.profile import AKIN, ALIKE, UNLIKE, Profile, closest
from rrspider.extraction.templates.roles import Role, role_of
from rrspider.extraction.templates.sketch import Sketch, address_steps, sketch_of

__all__ = [
    "AKIN",
    "ALIKE",
    "UNLIKE",
    "Profile",
    "Role",
    "Sketch",
    "address_steps",
    "closest",
    "name_for",
    "role_of",
    "sketch_of",
]
