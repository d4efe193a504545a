"""One module per worked calculation."""
