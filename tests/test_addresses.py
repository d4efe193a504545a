"""Every address, as every kind of person. A new address needs a rule in addresses/rules.py."""

from copy import deepcopy
from urllib.parse import urlsplit

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from tests.addresses.rules import RULES
from tests.addresses.site import ROLES, SECRETS, build

SIGN_IN = ("/accounts/sign-in/", "/admin/login/")


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + (str(each.pattern).removeprefix("^") if prefix else str(each.pattern))
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


@pytest.fixture
def site(db):
    return build()


def test_every_address_has_a_rule(site):
    ruled = {resolve(urlsplit(rule.address.format(**site[1])).path).route for rule in RULES}
    assert set(routes(get_resolver().url_patterns)) - ruled == set()


def visit(client, method, address, form):
    """The response, its text and the tables it wrote to. Whatever it changed is then put back."""
    cookies, writes = deepcopy(client.cookies), []

    def note(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            writes.append(sql.split('"')[1])
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        response = client.post(address, form) if method == "POST" else client.get(address)
        text = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    client.cookies = cookies
    return response, text, writes


def is_refusal(response, rule):
    if response.status_code == 302:
        return urlsplit(response.url).path in (*SIGN_IN, rule.refusal)
    return response.status_code in (403, 404, 405, 410)


@pytest.mark.parametrize("role", ROLES)
def test_each_address_admits_whom_its_rule_names_and_tells_nobody_else_a_secret(site, role):
    users, values = site
    client, faults, seen = Client(), [], set()
    if users[role]:
        client.force_login(users[role])
    for rule in RULES:
        for method, allowed in (("GET", rule.get), ("POST", rule.post)):
            response, text, writes = visit(client, method, rule.address.format(**values), rule.form)
            what = f"{method} {rule.address}: {response.status_code} {response.get('Location', '')}"
            if is_refusal(response, rule) == (role in allowed):
                faults.append(f"{what}, but should be {'let in' if role in allowed else 'refused'}")
            # A visitor's first post makes them a guest, whatever becomes of it.
            elif role not in allowed and role != "visitor" and writes:
                faults.append(f"{what} was refused, but wrote to {writes}")
            shown = {secret for secret in SECRETS if secret in text}
            faults += [f"{what} shows “{each}”" for each in shown if role not in SECRETS[each]]
            seen |= shown
    assert not faults, "\n".join(faults)
    # Otherwise the search for secrets would prove nothing.
    if role in ("student", "instructor"):
        assert seen == {secret for secret, readers in SECRETS.items() if role in readers}
