"""The tables of subscriptions, settings and deliveries, as the statements that lead to each format."""

FORMAT_1 = ("CREATE TABLE subscriptions (id TEXT PRIMARY KEY, state TEXT NOT NULL)",)

FORMAT_2 = (
    # What the user chooses stands apart from `state`, so that a running fetch cannot write over it.
    "ALTER TABLE subscriptions ADD COLUMN own_title TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE subscriptions ADD COLUMN folders TEXT NOT NULL DEFAULT '[]'",
    # Feeds that have yet to leave the index.
    "CREATE TABLE removals (id TEXT PRIMARY KEY)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE destinations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        watch TEXT NOT NULL REFERENCES watches (uuid) ON DELETE CASCADE,
        address TEXT NOT NULL,
        shown TEXT NOT NULL,
        -- The hour of the daily digest. Null sends at once.
        digest_hour INTEGER,
        -- Every alert up to this one has been sent, or is older than the destination.
        last_alert INTEGER NOT NULL,
        sent INTEGER,
        problem TEXT NOT NULL DEFAULT '',
        failures INTEGER NOT NULL DEFAULT 0,
        retry_at INTEGER,
        UNIQUE (watch, address)
    )""",
)
