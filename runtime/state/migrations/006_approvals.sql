CREATE TABLE approvals (
	id TEXT PRIMARY KEY,
	tool TEXT NOT NULL,
	arguments TEXT NOT NULL,
	ticket TEXT NOT NULL,
	asked BIGINT NOT NULL,
	expires BIGINT NOT NULL,
	leased BIGINT NOT NULL,
	verdict TEXT NOT NULL
);
