"""Gives `-a login` and `-a cookies` to the seeds that they are meant for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from rrspider.crawl.logins.cookie_files import CookieFile, read_cookie_file
from rrspider.crawl.logins.login import PASSWORD_VARIABLE, USER_VARIABLE, Login, cookies_path, form_url
from rrspider.crawl.seeds import Seed
from rrspider.errors import ArgumentError
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.keys import hostname_of
from rrspider.parsing.urls.scope import domain_of


def with_logins(seeds: list[Seed], login: str, cookies: str, secret: Callable[[str], str]) -> list[Seed]:
    """Return the seeds with their logins. `secret` looks a variable up. Raises `ArgumentError`."""
    if login:
        if missing := [name for name in (USER_VARIABLE, PASSWORD_VARIABLE) if not secret(name)]:
            raise ArgumentError(f"login needs the environment variable {' and '.join(missing)}")
        url = form_url(login, seeds[0].url)
        sites = _sites_of_form(url, {site_of(seed.url) for seed in seeds}, is_path=login.startswith("/"))
        seeds = [_with(seed, Login(url)) if site_of(seed.url) in sites else seed for seed in seeds]
    if cookies:
        path = cookies_path(cookies)
        file = read_cookie_file(path)
        meant = {seed.url for seed in seeds if part_for(file, site_of(seed.url)) != ([], [])}
        if not meant:
            raise ArgumentError(f"the cookies file {cookies} has no cookie of {site_of(seeds[0].url)} or another seed")
        seeds = [_with(one, replace(one.login or Login(), cookies=path)) if one.url in meant else one for one in seeds]
    return seeds


def part_for(file: CookieFile, site: str) -> CookieFile:
    """Return what the file has for the site's registered domain."""
    domain = domain_of(hostname_of(site))
    return CookieFile(
        [cookie for cookie in file.cookies if domain_of(cookie.host) == domain],
        [one for one in file.origins if domain_of(site_of(one["origin"])) == domain_of(site)],
    )


def _sites_of_form(url: str, sites: set[str], *, is_path: bool) -> set[str]:
    if len(sites) == 1:
        return sites
    own = {site for site in sites if domain_of(site) == domain_of(site_of(url))}
    if is_path or not own:
        raise ArgumentError(
            "cannot tell which seed the login is for: give its whole URL, or use a seeds file's columns"
        )
    return own


def _with(seed: Seed, login: Login) -> Seed:
    return replace(seed, login=login)
