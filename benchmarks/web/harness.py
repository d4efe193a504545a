"""Timing a request through the whole Django stack, compression included, with no network."""

import gzip
import math
from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

Row = dict[str, Any]
HTMX = {"HX-Request": "true"}


def visitor(user: User | None = None) -> Client:
    client = Client(headers={"Host": "localhost", "Accept-Encoding": "gzip"})
    if user:
        client.force_login(user)
    return client


def body(response: Any) -> bytes:
    content: bytes = response.content
    return gzip.decompress(content) if response.get("Content-Encoding") == "gzip" else content


def measure(
    table: str,
    name: str,
    send: Callable[[], Any],
    repeats: int,
    after: Callable[[Any], object] = lambda response: None,
) -> Row:
    """Time `send`, which makes one request and returns its response. `after` is not timed.

    The first call meets cold caches and is reported apart. Queries are the most that any later
    call made, and the weight is that of the last response.
    """
    times: list[float] = []
    queries: list[int] = []

    def count(execute: Callable[..., Any], *query: Any) -> Any:
        queries[-1] += 1
        return execute(*query)

    for _ in range(1 + repeats):
        queries.append(0)
        with connection.execute_wrapper(count):
            began = perf_counter()
            response = send()
            times.append(1000 * (perf_counter() - began))
        if response.status_code != 200:
            raise RuntimeError(f"{name} answered with status {response.status_code}")
        after(response)
    warm = sorted(times[1:])
    return {
        "table": table,
        "request": name,
        "first_ms": round(times[0], 1),
        "median_ms": round(median(warm), 1),
        "p95_ms": round(warm[math.ceil(0.95 * repeats) - 1], 1),
        "queries": max(queries[1:]),
        "kB": round(len(body(response)) / 1000, 1),
        "sent_kB": round(len(response.content) / 1000, 1),
    }
