"""What all settings have in common."""

from msgspec import Struct


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Immutable, and strict about misspelt keys."""
