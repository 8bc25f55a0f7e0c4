"""Attribute values: a chunker for each attribute and condition, and rules that combine what they find."""
