"""Subscriptions that keep an index up to date, and watches that report what is new in it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
