"""Anki's packages and text files, in and out."""
