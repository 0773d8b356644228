CREATE TABLE logins (
  digest TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  token TEXT NOT NULL,
  expires BIGINT NOT NULL
);
