"""Expressions, steps, MathML, numbers in and out, and marking."""
