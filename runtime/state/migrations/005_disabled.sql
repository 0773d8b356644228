CREATE TABLE disabled_kits (kit TEXT PRIMARY KEY);
