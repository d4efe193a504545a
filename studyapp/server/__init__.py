"""What `serve` is made of: the address, the static files and the processes."""
