"""The pages: the list of calculations, a problem, and progress."""
