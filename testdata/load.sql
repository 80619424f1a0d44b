-- Loads the example data. From the project's root: build/psyql exam.db < testdata/load.sql
.import testdata/lsat.csv lsat
.import testdata/science.csv science
.import testdata/ecpe.csv ecpe
.import testdata/ecpe_q.csv ecpe_q
.import testdata/fraction.csv fraction
.import testdata/fraction_q.csv fraction_q
.import testdata/sat_raw.csv sat_raw
.import testdata/sat_key.csv sat_key
