"""Tells the columns that were found and left out from those that an item has. The former have sample values."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from rrspider.fields.field import Field
from rrspider.fields.plan import Plan


def left_out_in(plans: Sequence[Plan], above: str = "") -> list[Field]:
    """Return the fields that were left out, each named by its dotted path. A whole list of records is one."""
    own = [replace(plan.field, name=above + plan.field.name) for plan in plans if plan.field.samples]
    kept = [plan for plan in plans if not plan.field.samples]
    return own + [field for plan in kept for field in left_out_in(plan.children, f"{above}{plan.field.name}.")]


def chosen(plans: Sequence[Plan], keep: Collection[str] = (), above: str = "") -> list[Plan]:
    """Return the plans without those that were left out, except for the paths in `keep`."""
    found = []
    for plan in plans:
        path = above + plan.field.name
        if plan.field.samples:
            found += [plan] if path in keep else []
        else:
            children = chosen(plan.children, keep, f"{path}.")
            field = replace(plan.field, children=[child.field for child in children])
            found.append(replace(plan, field=field, children=children))
    return found
