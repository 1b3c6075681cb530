"""Sends a watch's alerts by mail, webhook or push message."""
