"""Which links act, and which only show something."""

import pytest

from rrspider.parsing.controls.actions import link_acts
from rrspider.parsing.documents import links_of, parse

ACTING = """
<a href="/wp-login.php?action=logout">Bye</a>
<a href="/index.php?route=account/logout">Ann</a>
<a href="/konto/x">Abmelden</a>
<a href="/x">Se déconnecter</a>
<a href="/x">Cerrar sesión</a>
<a href="/x">Выйти</a>
<a href="/x">ログアウトする</a>
<a href="/x">로그아웃</a>
<a href="/x">Çıkış</a>
<a href="/x">Log out (ann)</a>
<a href="/LogOff.aspx"></a>
<a href="/x"><img src="door.png" alt="Sign out"></a>
<a href="/x/7" title="Verwijderen"><svg></svg></a>
<a href="/x/7"><i class="fa fa-trash"></i></a>
<a href="/x/7" data-method="delete">Away with it</a>
<a href="/x/7" onclick="return confirm('Sure?')">Go</a>
<a href="/x?id=7">Diese Adresse löschen</a>
<a href="/x?id=7">Usuń</a>
<a href="/x?id=7">删除地址</a>
<a href="/x?id=7">Save for later</a>
<a href="/x?id=7">Order</a>
<a href="/x?id=7">Buy it again</a>
<a href="/x?id=7">Mark all as read</a>
<a href="/x?id=7">Use this as my default address</a>
<a href="/x?id=7&amp;_wpnonce=1f">Go</a>
<a href="/x?do=del&amp;id=7">×</a>
<a href="/?add-to-cart=7">£5</a>
<a href="/cart/add/7">£5</a>
<a href="/newsletter/desinscription">Ici</a>
<a href="/messages/7/archive">Done with it</a>
<a href="/addresses/7/default_for_shipping/">Use</a>
<a href="/orders/7/cancelOrder.do">Go</a>
"""
SHOWING = """
<a href="/orders/">My orders</a>
<a href="/order/1007">Order 1007</a>
<a href="/orders/1007">View</a>
<a href="/list?order=asc&amp;sort=default&amp;page=2">Next</a>
<a href="/p/7">Clear glass vase</a>
<a href="/p/8">Block printed cushion</a>
<a href="/p/save-the-date-cards">Save the date cards</a>
<a href="/blog/how-to-delete-a-git-branch">How to delete a Git branch</a>
<h2><a href="/?p=9">Remove stains from linen</a></h2>
<a href="/archive/2024">Archive</a>
<a href="/addresses/">Address book</a>
<a href="/catalogue/deleted-scenes_7/">Deleted scenes</a>
<a href="/subscriptions">Subscriptions</a>
<a href="/bestellungen">Meine Bestellungen</a>
<a href="/exit-signs">Exit signs</a>
<a href="/search?q=delete">More</a>
<a href="/p/del-monte-peaches">Del Monte peaches</a>
"""


@pytest.mark.parametrize(("lines", "acts"), [(ACTING, True), (SHOWING, False)], ids=["acting", "showing"])
def test_links(lines, acts):
    links = {line: links_of(parse(line, "https://shop.example/"))[0] for line in lines.strip().splitlines()}
    assert [line for line, link in links.items() if link_acts(link) != acts] == []
