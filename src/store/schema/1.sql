-- Content. A file is cut where its content says, so that versions of it share most chunks.
CREATE TABLE chunks (
    digest BLOB PRIMARY KEY,  -- BLAKE3, as every digest here
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE files (
    digest BLOB PRIMARY KEY,
    chunks BLOB NOT NULL  -- their digests, end to end
) STRICT;

-- A set of named files.
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE
) STRICT;

CREATE TABLE snapshot_files (
    snapshot INTEGER NOT NULL REFERENCES snapshots,
    name TEXT NOT NULL,
    file BLOB NOT NULL REFERENCES files,
    PRIMARY KEY (snapshot, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE episodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    today TEXT NOT NULL,
    definition TEXT NOT NULL,  -- the task, as JSON
    workspace INTEGER NOT NULL REFERENCES snapshots,
    materials INTEGER NOT NULL REFERENCES snapshots,  -- the task's own
    policy TEXT NOT NULL,  -- a digest of the manifest, frameworks and policies that judge every step
    origin TEXT NOT NULL,  -- the subjects as outputs/ had them, as JSON
    applied_at TEXT
) STRICT;

-- Step 0 is the start. An episode's state is its last step's, so that a step writes one row.
CREATE TABLE steps (
    episode INTEGER NOT NULL REFERENCES episodes,
    step INTEGER NOT NULL,
    at TEXT NOT NULL,
    state TEXT NOT NULL,
    verdict TEXT NOT NULL,
    points TEXT NOT NULL,  -- decimals are text
    reward TEXT NOT NULL,
    total TEXT NOT NULL,  -- the return so far
    why TEXT,
    outputs_snapshot INTEGER REFERENCES snapshots,  -- large outputs
    outputs BLOB,  -- small ones: names and bytes, as postcard
    report TEXT NOT NULL,  -- JSON
    PRIMARY KEY (episode, step),
    CHECK ((outputs IS NULL) != (outputs_snapshot IS NULL))
) STRICT;
