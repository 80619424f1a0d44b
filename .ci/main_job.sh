# shellcheck shell=bash
# main_job COMMAND... runs the three headline functions in a shell that takes a
# database and then statements, and fails unless each gives a row for all that it should.
main_job() {
	local got want=$'28\n1000\n1'
	got=$("$@" \
		".import --csv $root/testdata/ecpe.csv ecpe" ".import --csv $root/testdata/ecpe_q.csv ecpe_q" ".import --csv $root/testdata/lsat.csv lsat" \
		"SELECT count(*) FROM dina_fit('ecpe', 'ecpe_q') WHERE guess < 1 - slip" \
		"SELECT count(*) FROM irt_eap('lsat', irt_fit('lsat')) WHERE se BETWEEN 0.5 AND 1" \
		"CREATE TABLE old AS SELECT * FROM ecpe WHERE item <> (SELECT min(item) FROM ecpe)" \
		"SELECT count(DISTINCT item) FROM gdina_calibrate('ecpe', gdina_fit('old', 'ecpe_q')) WHERE p BETWEEN 0 AND 1")
	if [[ $got != "$want" ]]; then
		printf '%s gave\n%s\nand should give\n%s\n' "$*" "$got" "$want" >&2
		return 1
	fi
	echo "ok: $*"
}

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
