"""The tables of watches and alerts, as the statements that bring a database to each format."""

FORMAT_1 = (
    """CREATE TABLE IF NOT EXISTS watches (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        uuid TEXT NOT NULL UNIQUE,
        topic TEXT NOT NULL,
        false_alarm REAL NOT NULL,
        created INTEGER NOT NULL,
        -- Everything up to this revision of the index has been looked at.
        revision INTEGER NOT NULL
    )""",
    """CREATE TABLE IF NOT EXISTS alerts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        watch TEXT NOT NULL COLLATE NOCASE REFERENCES watches ON DELETE CASCADE,
        entry_id TEXT NOT NULL,
        feed_id TEXT NOT NULL,
        feed_title TEXT NOT NULL,
        title TEXT NOT NULL,
        link TEXT NOT NULL,
        date INTEGER,
        found INTEGER NOT NULL,
        score REAL NOT NULL,
        verdict INTEGER,
        reported INTEGER NOT NULL DEFAULT 0,
        text TEXT NOT NULL,
        UNIQUE (watch, feed_id, entry_id)
    )""",
)

FORMAT_2 = (
    # The index whose revisions `revision` counts. One that was built in format 1 has an empty uuid too.
    "ALTER TABLE watches ADD COLUMN index_uuid TEXT NOT NULL DEFAULT ''",
    # Null stands for the default.
    "ALTER TABLE watches ADD COLUMN threshold REAL",
    "ALTER TABLE watches ADD COLUMN folder TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE alerts ADD COLUMN probability REAL",
    "ALTER TABLE alerts ADD COLUMN reason TEXT NOT NULL DEFAULT ''",
    # What the copies of an article have in common (see `copy_keys`), and those in other feeds, as JSON.
    "ALTER TABLE alerts ADD COLUMN text_key INTEGER",
    "ALTER TABLE alerts ADD COLUMN page_key INTEGER",
    "ALTER TABLE alerts ADD COLUMN copies TEXT NOT NULL DEFAULT '[]'",
    "UPDATE alerts SET link = without_credentials(link), text = text_without_credentials(text)",
    "CREATE INDEX alerts_by_text ON alerts (text_key)",
    "CREATE INDEX alerts_by_page ON alerts (page_key)",
)
