"""The certificate authorities to trust besides OpenSSL's own, of which there are none on Windows and most Macs."""

from __future__ import annotations

import logging
import os
import ssl
from functools import cache

from OpenSSL import SSL, crypto

logger = logging.getLogger(__name__)


def add_authorities(context: SSL.Context) -> None:
    store = context.get_cert_store()
    assert store is not None
    for certificate in authorities():
        store.add_cert(certificate)


@cache
def authorities() -> list[crypto.X509]:
    """Return those that Python trusts, which on Windows are the system's, and certifi's.

    `SSL_CERT_FILE` and `SSL_CERT_DIR` replace them: OpenSSL reads these variables itself.
    """
    import certifi

    if (named := os.environ.get("SSL_CERT_FILE")) and not os.path.isfile(named):
        logger.warning("SSL_CERT_FILE names no file, so certificates may be refused: %s", named)
    if named or os.environ.get("SSL_CERT_DIR"):
        return []
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return [crypto.load_certificate(crypto.FILETYPE_ASN1, der) for der in context.get_ca_certs(binary_form=True)]
