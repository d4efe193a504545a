#!/usr/bin/env python
"""Run a Workings command from a checkout."""

from studyapp.cli import main

if __name__ == "__main__":
    main()
