"""The address guard, credentials and certificates, against our own loopback servers alone."""

import ssl
from pathlib import Path

import pytest
import trustme

from tests.harness.commands import crawl_words
from tests.harness.pages import listing, product, shop
from tests.harness.site import Reply, redirect

STAND_IN = {"TWISTED_DNS_RESOLVER": "tests.harness.resolver.StandInResolver"}


@pytest.fixture
def proxy(serve, shell):
    """Every request of the crawl ends here, whatever host it names."""
    site = serve()
    shell.env |= {"http_proxy": site.origin, "https_proxy": site.origin}
    return site


def hosts_asked(proxy):
    return {hit.path.split("/")[2] for hit in proxy.log}


def test_a_public_page_cannot_lead_to_a_private_address(serve, shell, proxy):
    inside = serve(shop(1))
    named = f"inside.test:{inside.port}"
    hrefs = [inside.url(), f"http://{named}/", "http://unknown.test/", "/moved"]
    proxy.routes |= {
        "http://public.test/": listing([], hrefs),
        "http://public.test/moved": redirect(inside.url("/p/1")),
    }
    summary = shell.crawl("http://public.test/", scope="any", settings=STAND_IN).stderr
    assert hosts_asked(proxy) == {"public.test"} and not inside.log
    assert "a private address behind a public page (RRSPIDER_ALLOW_PRIVATE_ADDRESSES)" in summary
    shell.crawl("http://public.test/", scope="any", settings={**STAND_IN, "RRSPIDER_ALLOW_PRIVATE_ADDRESSES": 1})
    assert {inside.host, named} <= hosts_asked(proxy)


def test_nor_can_a_public_seeds_redirect_or_its_robots_txt(serve, shell, proxy):
    inside = serve(shop(1))
    proxy.routes["http://public.test/"] = redirect(inside.url())
    proxy.routes["http://public.test:81/robots.txt"] = redirect(inside.url("/secret"))
    error = shell.crawl("http://public.test/,http://public.test:81/", settings=STAND_IN, status=1).stderr
    assert "a private address" in error
    assert hosts_asked(proxy) == {"public.test", "public.test:81"}


def test_a_name_that_turns_private_after_the_check_is_caught_at_the_connection(serve, shell):
    inside = serve(shop(1))
    error = shell.crawl(f"http://rebinding.test:{inside.port}/", settings=STAND_IN, status=1).stderr
    assert "a private address" in error and not inside.log


def test_a_private_seed_may_lead_to_its_neighbours(serve, shell):
    neighbour = serve({"/": product(1)})
    shell.crawl(serve({"/": listing([], [neighbour.url()])}).url(), scope="any")
    assert neighbour.url() in shell.urls()


def test_credentials_go_to_their_host_alone_and_appear_nowhere(serve, shell):
    other = serve({"/": product(9)})
    site = serve()
    pages = {**shop(2, ["/away"]), "/away": redirect(other.url())}
    site.fallback = lambda hit: (
        pages.get(hit.path, Reply(status=404))
        if hit.headers["Authorization"] == "Basic YW5uOmh1bnRlcjI="
        else Reply(status=401)
    )
    run = shell.crawl(f"http://ann:hunter2@{site.host}/", scope="any", settings={"LOG_LEVEL": "DEBUG"})
    assert len(shell.items()) == 4 and not any(hit.headers["Authorization"] for hit in other.log)
    files = [path for path in shell.folder.rglob("*") if path.is_file()]
    (holder,) = [path for path in files if b"hunter2" in path.read_bytes()]
    assert holder.name == "credentials.json" and holder.stat().st_mode & 0o077 == 0
    assert "hunter2" not in run.stderr and "YW5uOmh1bnRlcjI" not in run.stderr


def test_https_is_verified_and_a_bad_certificate_never_falls_back_to_http(serve, shell):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    site = serve(shop(1), tls=context)
    assert "bad TLS certificate" in shell.crawl(f"localhost:{site.port}", status=1).stderr
    authority.cert_pem.write_to_path(shell.folder / "ca.pem")
    shell.env["SSL_CERT_FILE"] = str(shell.folder / "ca.pem")
    assert "bad TLS certificate" in shell.crawl(site.url(), status=1).stderr  # another name
    assert not site.log
    shell.crawl(f"localhost:{site.port}")
    assert shell.urls() == [f"https://localhost:{site.port}{path}" for path in site.routes]


def test_https_works_where_openssl_has_no_certificates_of_its_own(serve, shell):
    """As on Windows and macOS. Our authority stands in for those of certifi."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    site = serve(shop(1), tls=context)
    authority.cert_pem.write_to_path(shell.folder / "ca.pem")
    (shell.folder / "sitecustomize.py").write_text(
        "import certifi, ssl, OpenSSL.SSL\n"
        "certifi.where = lambda: 'ca.pem'\n"
        "OpenSSL.SSL.Context.set_default_verify_paths = ssl.SSLContext.set_default_verify_paths = lambda self: None\n"
    )
    shell.env = {name: value for name, value in shell.env.items() if not name.startswith("SSL_CERT_")}
    shell.env["PYTHONPATH"] += f":{shell.folder}"
    shell.crawl(f"localhost:{site.port}")
    assert shell.urls() == [f"https://localhost:{site.port}{path}" for path in site.routes]


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="reads Linux's list of sockets")
def test_the_crawler_listens_on_no_port(serve, shell):
    listening = []

    def look(hit):
        sockets = {path.readlink().name for path in Path(f"/proc/{process.pid}/fd").iterdir()}
        rows = [row.split() for table in Path("/proc/net").glob("tcp*") for row in table.read_text().splitlines()[1:]]
        listening.append([row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets])
        return product(1)

    process = shell.start(*crawl_words(serve({"/": look}).url()))
    shell.finish(process)
    assert listening == [[]]
