"""The mathematics and its pages."""
