CREATE TABLE usage (
  span INTEGER NOT NULL,
  began BIGINT NOT NULL,
  kit TEXT NOT NULL,
  tool TEXT NOT NULL,
  caller TEXT NOT NULL,
  band INTEGER NOT NULL,
  calls BIGINT NOT NULL,
  errors BIGINT NOT NULL,
  micros BIGINT NOT NULL,
  PRIMARY KEY (span, began, kit, tool, caller, band)
);
