"""Feeds over HTTP: politely, within limits, and from private addresses only by the user's leave."""
