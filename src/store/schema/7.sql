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

-- Running sums for skills' records, so that showing them reads only the episodes that have changed since.
-- All of it follows from the other tables, and is kept as JSON.

CREATE TABLE skill_tallies (
    kind TEXT NOT NULL,  -- an episode's share, a task's sums or a version's
    name TEXT NOT NULL,
    tally TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT, WITHOUT ROWID;

-- The episodes whose shares are out of date.
CREATE TABLE untallied (episode INTEGER PRIMARY KEY) STRICT;
INSERT INTO untallied SELECT id FROM episodes;

CREATE TRIGGER tally_selection AFTER INSERT ON skill_selections
BEGIN INSERT INTO untallied VALUES (new.episode) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER tally_use AFTER UPDATE ON skill_selections WHEN new.said IS NOT old.said
BEGIN INSERT INTO untallied VALUES (new.episode) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER tally_ending AFTER INSERT ON steps WHEN new.state != 'open'
BEGIN INSERT INTO untallied VALUES (new.episode) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER tally_decision AFTER INSERT ON decisions
BEGIN INSERT INTO untallied VALUES (new.episode) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER tally_cost AFTER INSERT ON entries WHEN new.key IS NOT NULL AND new.episode IS NOT NULL
BEGIN INSERT INTO untallied VALUES (new.episode) ON CONFLICT DO NOTHING; END;

CREATE INDEX costs_of_episode ON entries (episode) WHERE key IS NOT NULL AND episode IS NOT NULL;
