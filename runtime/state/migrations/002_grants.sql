CREATE TABLE kit_sources (kit TEXT PRIMARY KEY, source TEXT NOT NULL);
CREATE TABLE grants (kit TEXT NOT NULL, source TEXT NOT NULL, granted TEXT NOT NULL, PRIMARY KEY (kit, source));
