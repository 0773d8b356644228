-- These are used only by replicas. A home on SQLite has the folders kit_configs and files instead.
-- revision has one row, whose value is replaced by every change that a replica must act on.
CREATE TABLE revision (id INTEGER PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE kit_configs (kit TEXT NOT NULL, source TEXT NOT NULL, config TEXT NOT NULL, PRIMARY KEY (kit, source));
CREATE TABLE kit_claims (kit TEXT PRIMARY KEY, source TEXT NOT NULL);
-- saved is in nanoseconds since the epoch, and written in seconds.
CREATE TABLE downloads (owner TEXT NOT NULL, name TEXT NOT NULL, size BIGINT NOT NULL, saved BIGINT NOT NULL, content TEXT NOT NULL, PRIMARY KEY (owner, name));
CREATE TABLE download_parts (content TEXT NOT NULL, part BIGINT NOT NULL, written BIGINT NOT NULL, bytes BYTEA NOT NULL, PRIMARY KEY (content, part));
