"""Find the feeds that are about a topic, and follow a topic through a stream of entries."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, which keeps `import feedstill` instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
