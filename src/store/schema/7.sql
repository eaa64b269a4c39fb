-- One agent for all the spellings of a name, and cost keys of each payer's own.

-- An older store may have several spellings of one name, each with an account. They keep them.
CREATE TABLE agents (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,  -- as episodes and entries have it
    folded TEXT NOT NULL
) STRICT;
CREATE INDEX agents_by_folded ON agents (folded);

DROP INDEX charged_once;
CREATE UNIQUE INDEX charged_once ON entries (key, kind, agent) WHERE key IS NOT NULL;

CREATE INDEX replies_by_decision ON replies (decision) WHERE decision IS NOT NULL;
