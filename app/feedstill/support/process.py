"""Settings for a process that is feedstill's own: the command and its workers, never a user's program."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Python would go through every imported object many times while starting, and again at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
