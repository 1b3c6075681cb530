"""An archive of the Java classes that feedstill uses, already linked, so that Java starts sooner."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from feedstill.support.files import replacing, sole_writer

CLASS_LIST = "FEEDSTILL_CLASS_LIST"
"""Set for the rehearsal, whose Java lists there the classes that it loads."""
_DUMP = (
    "-XX:+UseSerialGC",
    "--enable-native-access=ALL-UNNAMED",
    "-Xmx2g",
    "-XX:+AOTClassLinking",
    "-Xshare:dump",
)


def archive_options(java: Path, jar: Path) -> list[str]:
    """The archive is made once, beside Python's own compiled files. Java does without it if need be."""
    if CLASS_LIST in os.environ:
        return [f"-XX:DumpLoadedClassList={os.environ[CLASS_LIST]}"]
    versions = ascii([(path, path.stat().st_mtime_ns) for path in (java, jar)])
    archive = Path(__file__).with_name("__pycache__") / f"classes-{xxh3_64_hexdigest(versions.encode())}.jsa"
    if not archive.exists():
        with suppress(OSError), sole_writer(archive.with_name("classes.lock"), "Java's archive", wait=-1):
            if not archive.exists():
                _make(archive, java, jar)
    return [f"-XX:SharedArchiveFile={archive}"]


def _make(archive: Path, java: Path, jar: Path) -> None:
    for older in archive.parent.glob("classes-*.jsa"):
        older.unlink()
    with tempfile.TemporaryDirectory() as folder, replacing(archive) as scratch:
        classes = Path(folder, "classes")
        rehearsal = [sys.executable, "-P", "-m", "feedstill.index.lucene.rehearsal", folder]
        dump = [str(java), *_DUMP, f"-XX:SharedClassListFile={classes}"]
        for command in (rehearsal, [*dump, f"-XX:SharedArchiveFile={scratch}", "-cp", str(jar)]):
            environment = os.environ | {CLASS_LIST: str(classes)}
            subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, check=False
            )
        # If that failed, an empty file stops every later start from trying again.
        scratch.touch()
