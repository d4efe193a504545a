"""Worked pages and labs: the only part of the engine that imports Django."""
