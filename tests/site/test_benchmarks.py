from benchmarks.__main__ import as_text


def test_rows_are_printed_as_aligned_tables_with_gaps_where_a_key_is_missing():
    rows = [
        {"table": "pages", "request": "home", "median_ms": 12.5},
        {"table": "memory", "MB": 80},
        {"table": "pages", "request": "a long search", "median_ms": 3.0, "queries": 2},
    ]
    assert as_text({"ratios": {"svd": 2.5}, "rows": rows}).splitlines() == [
        "pages",
        "  request        median ms  queries",
        "  home                12.5",
        "  a long search        3.0        2",
        "",
        "memory",
        "  MB",
        "  80",
        "",
        "times faster than the peer",
        "  name  ratio",
        "  svd     2.5",
    ]
