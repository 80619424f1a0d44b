# shellcheck shell=bash
# The job that every way of installing psyql, on every platform, must do. Its files have Chinese names.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp testdata/ecpe.csv "$scratch/英语作答.csv"
cp testdata/ecpe_q.csv "$scratch/Q矩阵.csv"
cp testdata/lsat.csv "$scratch/法学 入学.csv"

imports=(".import --csv 英语作答.csv ecpe" ".import --csv Q矩阵.csv ecpe_q" ".import --csv '法学 入学.csv' lsat")

# Each of these must give a row for all that it should. The log-likelihood is that of testdata/reference.
queries=(
	"SELECT count(*) FROM dina_fit('ecpe', 'ecpe_q') WHERE guess < 1 - slip"
	"SELECT count(*) FROM irt_eap('lsat', irt_fit('lsat')) WHERE se BETWEEN 0.5 AND 1"
	"SELECT printf('%.1f', irt_fit('lsat', 'prior=none') ->> 'loglik')"
	"SELECT count(DISTINCT item) FROM gdina_calibrate('ecpe',
		gdina_fit('SELECT * FROM ecpe WHERE item <> (SELECT min(item) FROM ecpe)', 'ecpe_q')) WHERE p BETWEEN 0 AND 1"
	"SELECT irt_prob(1, 2, 1)"
)
answers=$'28\n1000\n-2658.8\n1\n0.5'

# expect WANT COMMAND... runs a command among the files, and fails unless it prints that.
expect() {
	local want=$1 got
	shift
	got=$(cd "$scratch" && "$@" | tr -d '\r')
	if [[ $got != "$want" ]]; then
		printf '%s gave\n%s\nand should give\n%s\n' "$*" "$got" "$want" >&2
		return 1
	fi
}

# shell_job COMMAND... takes psyql's shell. It leaves the database 考试.db for library_job.
shell_job() {
	rm -f "$scratch"/{考试.db,成绩.xlsx,报告.html}
	expect "$answers" "$@" -csv 考试.db "${imports[@]}" "${queries[@]}"
	expect $'ok\n1000' "$@" -csv 考试.db "SELECT psyql_init()" \
		"INSERT INTO psyql_models(name, json) VALUES ('法学', irt_fit('lsat'))" ".report lsat 法学 报告.html" \
		".once 成绩.xlsx" "SELECT person, theta FROM irt_eap('lsat', '法学')" \
		".import 成绩.xlsx temp.scores" "SELECT count(theta) FROM scores"
	grep -q '</html>' "$scratch/报告.html"
	echo "ok: $*"
}

# library_job COMMAND... takes a program that has opened 考试.db and loaded the library, and runs its arguments.
library_job() {
	expect "$answers" "$@" "${queries[@]}"
	echo "ok: $*"
}
