"""The tags that mark a page's menus, footers and sidebars, and the words in classes and ids that mark a menu.

They are evidence and no verdict: a restaurant's "menu" is its data. Stored template profiles and junk models were made
with `BOILERPLATE_TAGS`, so a change to it is a change of format.
"""

BOILERPLATE_TAGS = frozenset({"aside", "footer", "nav"})

MENU_WORDS = frozenset({"logo", "masthead", "menu", "nav", "navbar", "navigation", "subnav", "topnav"})
