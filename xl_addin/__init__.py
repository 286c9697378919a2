"""Worksheet functions, and the hosts that deliver them."""
