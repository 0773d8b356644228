-- Keys are bytes, so that every database sorts them alike. expires is in milliseconds since the epoch.
CREATE TABLE store (owner TEXT NOT NULL, key BYTEA NOT NULL, size BIGINT NOT NULL, expires BIGINT, value BYTEA NOT NULL, PRIMARY KEY (owner, key));
CREATE INDEX store_expires ON store (expires) WHERE expires IS NOT NULL;
CREATE TABLE store_usage (owner TEXT PRIMARY KEY, size BIGINT NOT NULL);
