"""Signing up and in, guests, and the first instructor."""
