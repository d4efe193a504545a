"""Signing up and in, guests, one-time links, and the first instructor."""
