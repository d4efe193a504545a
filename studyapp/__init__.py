"""The site: settings, addresses, serving, backup and accounts."""
