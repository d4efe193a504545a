"""The example corpora, as data files."""
