"""Who is asking, when an HTTPS proxy may stand in between."""

from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """Only the last forwarded address is the proxy's word. A visitor can write the others."""
    if settings.PUBLIC_URL:
        forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2]
        with suppress(ValueError):
            return str(ip_address(forwarded.strip()))
    return str(request.META.get("REMOTE_ADDR", ""))
