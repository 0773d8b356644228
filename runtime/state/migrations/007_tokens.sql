CREATE TABLE tokens (
  name TEXT PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  role TEXT NOT NULL,
  limits TEXT NOT NULL,
  needs_user BOOLEAN NOT NULL,
  created BIGINT NOT NULL
);
