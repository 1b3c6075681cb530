"""Feeds and lists of subscriptions."""
