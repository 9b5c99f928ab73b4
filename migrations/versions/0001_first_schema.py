"""The first schema. `pipeline/store/schema.py` explains the private columns."""

from alembic import op

revision = "0001"
down_revision = None

_SQLITE = {
    "id": "INTEGER",
    "time": "TEXT",
    "bytes": "BLOB",
    "clustered": "WITHOUT ROWID",
    "now": "CAST(strftime('%s', 'now') AS INTEGER)",
    "next_poll_at": "datetime(next_poll, 'unixepoch')",
    "search": "CREATE VIRTUAL TABLE search USING fts5(words, tokenize = ascii, columnsize = 0)",
}
_POSTGRESQL = {
    "id": "BIGINT",
    "time": "TIMESTAMPTZ",
    "bytes": "BYTEA",
    "clustered": "",
    "now": "extract(epoch FROM statement_timestamp())",
    "next_poll_at": "to_timestamp(floor(next_poll))",
    "search": """
        CREATE TABLE search (rowid BIGINT PRIMARY KEY, words TEXT NOT NULL);
        CREATE INDEX search_words ON search USING gin (to_tsvector('simple', words))
    """,
}

_TABLES = """
CREATE TABLE counters (
    headline_id BIGINT NOT NULL, label_id BIGINT NOT NULL, labelled_at {time},
    watchlist TEXT, rematch_below BIGINT NOT NULL
);
INSERT INTO counters VALUES (0, 0, NULL, NULL, 0);

CREATE TABLE daemons (
    id TEXT PRIMARY KEY, alive_at {time} NOT NULL, role TEXT NOT NULL,
    model TEXT, watchlist TEXT, feeds TEXT, problem TEXT
);

CREATE TABLE feeds (
    id {id} PRIMARY KEY, name TEXT NOT NULL UNIQUE, enabled BOOLEAN NOT NULL, settings TEXT,
    patience DOUBLE PRECISION, health TEXT, next_poll DOUBLE PRECISION, leased_by TEXT,
    etag TEXT, last_modified TEXT, body_hash TEXT, downloaded_at {time},
    last_poll_at {time}, last_ok_at {time}, last_new_at {time}, covered_since {time},
    failures INTEGER NOT NULL DEFAULT 0, last_error TEXT, usual_quiet DOUBLE PRECISION
);
CREATE INDEX feeds_due ON feeds (next_poll);
CREATE INDEX feeds_leased ON feeds (leased_by) WHERE leased_by IS NOT NULL;

CREATE TABLE feed_windows (feed_id {id} PRIMARY KEY, slots TEXT NOT NULL);

CREATE TABLE closed_spans (
    feed_id BIGINT NOT NULL, started_at {time} NOT NULL, ended_at {time} NOT NULL
);
CREATE INDEX closed_spans_feed ON closed_spans (feed_id, ended_at);

CREATE TABLE headlines (
    id {id} PRIMARY KEY, title_key BIGINT NOT NULL, feed_id BIGINT NOT NULL,
    first_seen_at {time} NOT NULL, first_seen_epoch BIGINT NOT NULL, published_at {time},
    is_backlog BOOLEAN NOT NULL, imported BOOLEAN NOT NULL, edit_of BIGINT,
    language TEXT, publisher TEXT, title TEXT NOT NULL, url TEXT, published_raw TEXT
);
CREATE INDEX headlines_title ON headlines (title_key);
CREATE INDEX headlines_seen ON headlines (first_seen_at);
CREATE INDEX headlines_epoch ON headlines (first_seen_epoch);
CREATE INDEX headlines_feed ON headlines (feed_id, id);
CREATE INDEX headlines_edits ON headlines (edit_of) WHERE edit_of IS NOT NULL;

CREATE TABLE carried (
    headline_id BIGINT NOT NULL, feed_id BIGINT NOT NULL, name BIGINT,
    seen_at {time} NOT NULL, url TEXT, PRIMARY KEY (headline_id, feed_id)
) {clustered};
CREATE INDEX carried_names ON carried (feed_id, name) WHERE name IS NOT NULL;

CREATE TABLE pending (headline_id {id} PRIMARY KEY, priority INTEGER NOT NULL, leased_by TEXT);
CREATE INDEX pending_order ON pending (priority, headline_id);
CREATE INDEX pending_leased ON pending (leased_by) WHERE leased_by IS NOT NULL;

CREATE TABLE labels (
    id {id} PRIMARY KEY, headline_id BIGINT NOT NULL, story_id BIGINT NOT NULL,
    labelled_at {time} NOT NULL, superseded_at {time}, origin TEXT NOT NULL,
    label TEXT NOT NULL, raw_label TEXT, p_finance DOUBLE PRECISION,
    p_negative DOUBLE PRECISION, p_neutral DOUBLE PRECISION, p_positive DOUBLE PRECISION,
    score DOUBLE PRECISION, risk BOOLEAN NOT NULL, model TEXT NOT NULL,
    risk_watched BOOLEAN NOT NULL, risk_unwatched BOOLEAN NOT NULL,
    drawn_at_random BOOLEAN NOT NULL
);
CREATE INDEX labels_headline ON labels (headline_id);
CREATE INDEX labels_story ON labels (story_id);
CREATE INDEX labels_time ON labels (labelled_at);
CREATE INDEX labels_unreadable ON labels (headline_id) WHERE label = 'unreadable';
CREATE INDEX labels_corrected ON labels (headline_id) WHERE origin = 'correction';

CREATE TABLE story_terms (key {id} PRIMARY KEY, founders {bytes} NOT NULL);

CREATE TABLE mentions (
    headline_id BIGINT NOT NULL, symbol TEXT NOT NULL, matched TEXT NOT NULL, role TEXT NOT NULL,
    matched_at {time} NOT NULL, PRIMARY KEY (headline_id, symbol)
) {clustered};
CREATE INDEX mentions_symbol ON mentions (symbol, role, headline_id);

CREATE TABLE outbox (
    rule TEXT NOT NULL, story_id BIGINT NOT NULL, symbol TEXT NOT NULL, label_id BIGINT NOT NULL,
    created_at {time} NOT NULL, delivered_at {time}, leased_by TEXT, last_error TEXT,
    PRIMARY KEY (rule, story_id, symbol)
);
CREATE INDEX outbox_label ON outbox (label_id);
CREATE INDEX outbox_leased ON outbox (leased_by) WHERE leased_by IS NOT NULL;
CREATE INDEX outbox_waiting ON outbox (rule, label_id) WHERE delivered_at IS NULL;

{search}
"""

_VIEWS = """
CREATE VIEW label_history AS
SELECT l.id, l.headline_id, l.story_id, h.title, h.url, f.name AS feed, h.publisher, h.language,
       h.published_at, h.first_seen_at, h.first_seen_epoch, l.labelled_at, l.superseded_at,
       l.origin, h.is_backlog, l.label, l.raw_label, l.p_finance, l.p_negative, l.p_neutral,
       l.p_positive, l.score, l.risk, l.model
FROM labels l JOIN headlines h ON h.id = l.headline_id LEFT JOIN feeds f ON f.id = h.feed_id;

CREATE VIEW results AS SELECT * FROM label_history WHERE superseded_at IS NULL;

CREATE VIEW signals AS
SELECT m.symbol, l.story_id, l.headline_id, l.labelled_at AS known_at, l.label, l.score
FROM mentions m
JOIN labels l ON l.headline_id = m.headline_id
JOIN headlines h ON h.id = m.headline_id
WHERE m.role = 'subject' AND l.origin = 'first' AND l.score IS NOT NULL AND NOT h.is_backlog
  AND NOT EXISTS (
    SELECT 1 FROM labels e
    CROSS JOIN mentions em CROSS JOIN headlines eh
    WHERE e.story_id = l.story_id AND e.id < l.id AND e.origin = 'first' AND e.score IS NOT NULL
      AND em.headline_id = e.headline_id AND em.symbol = m.symbol AND em.role = 'subject'
      AND eh.id = e.headline_id AND NOT eh.is_backlog
  );

CREATE VIEW sightings AS
SELECT c.headline_id, f.name AS feed,
       CASE WHEN c.feed_id = h.feed_id THEN h.url ELSE c.url END AS url, c.seen_at
FROM carried c JOIN headlines h ON h.id = c.headline_id JOIN feeds f ON f.id = c.feed_id;

CREATE VIEW feed_health AS
SELECT name AS feed,
       CASE WHEN NOT enabled THEN 'disabled'
            WHEN next_poll + patience < {now} THEN 'overdue'
            ELSE health END AS state,
       last_ok_at, last_new_at, failures, last_error,
       CASE WHEN enabled THEN {next_poll_at} END AS next_poll_at
FROM feeds WHERE health IS NOT NULL;

CREATE VIEW coverage AS
SELECT f.name AS feed, s.started_at, s.ended_at FROM closed_spans s JOIN feeds f ON f.id = s.feed_id
UNION ALL
SELECT name, covered_since, last_ok_at FROM feeds WHERE covered_since IS NOT NULL;

CREATE VIEW backlog AS
SELECT (SELECT count(*) FROM pending) AS pending,
       (SELECT first_seen_at FROM headlines WHERE id = (SELECT min(headline_id) FROM pending))
       AS oldest_at;

CREATE VIEW alerts AS
SELECT rule, label_id AS id, story_id, nullif(symbol, '') AS symbol, created_at, delivered_at
FROM outbox
"""


def upgrade() -> None:
    dialect = _SQLITE if op.get_bind().dialect.name == "sqlite" else _POSTGRESQL
    for statement in f"{_TABLES};{_VIEWS}".format(**dialect).split(";"):
        op.execute(statement)
