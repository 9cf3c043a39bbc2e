"""The tags, and the words in classes and ids, that mark a page's menus, footers and sidebars.

They are evidence and no verdict: a restaurant's "menu" is its data. Stored template profiles and junk models were made
with `BOILERPLATE_TAGS`, so a change to it is a change of format.
"""

BOILERPLATE_TAGS = frozenset({"aside", "footer", "nav"})

MENU_WORDS = frozenset({"logo", "masthead", "menu", "nav", "navbar", "navigation", "subnav", "topnav"})
FOOTER_WORDS = frozenset({"contentinfo", "cookie", "cookies", "copyright", "footer", "pager", "pagination", "paging"})
SIDEBAR_WORDS = frozenset(
    """
    ad ads advert advertisement anuncio anzeige aside banner carousel comment comments complementary hidden login
    modal newsletter popover popup promo pubblicita publicidad publicite recent reclame recommendations recommended
    reklama related share sharing sidebar similar social sponsored subscribe toolbar tooltip trending upsell werbung
    """.split()  # noqa: SIM905
)
