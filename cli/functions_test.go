package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/psyql/psyql/cli/internal/database"
	"github.com/psyql/psyql/extension"
)

// examSetup makes a table of responses and stores a model of it.
const examSetup = `
CREATE TABLE responses AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 200)
	SELECT i / 5 AS person, i % 5 AS item, i / 5 % 6 > i % 5 OR i % 7 = 0 AS score FROM n;
CREATE TABLE "class list"("first name", surname);
SELECT psyql_init();
INSERT INTO psyql_models(name, json) VALUES ('mock', irt_fit('responses', 'model=rasch'));
`

func TestVersionHelpAndModels(t *testing.T) {
	inScratchFolder(t, nil)
	output(t, "exam.db", examSetup)
	for command, pattern := range map[string]string{
		"--version":       `^psyql ` + regexp.QuoteMeta(extension.Version) + ` \(SQLite 3\.`,
		".help":           `(?s)\.import \[FLAGS\] FILE TABLE.*Functions.* dina_fit `,
		".help IRT_fit()": `(?s)^irt_fit\(responses.*Arguments:\n  responses .*\n  model= .*Columns:\n  item `,
		".help import":    `(?s)^\.import .*--encoding NAME`,
		".models":         `^mock,rasch,40,5,200,-\d+\.\d+,`,
	} {
		if got := output(t, "-csv", "exam.db", command); !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("%s prints\n%s", command, got)
		}
	}
}

func TestFailedReportLeavesTheOldPage(t *testing.T) {
	old := map[string]string{"page.html": "old"}
	inScratchFolder(t, old)
	var stderr strings.Builder
	status := Main([]string{":memory:", ".report nowhere mock page.html"}, nil, os.Stdout, &stderr)
	if status != exitFailure || !strings.Contains(stderr.String(), "psyql_report") {
		t.Errorf("status %d, message %q", status, &stderr)
	}
	expectFiles(t, old)
}

func TestCompletion(t *testing.T) {
	inScratchFolder(t, map[string]string{"quiz 1.csv": "", "quiz2.csv": ""})
	output(t, "exam.db", examSetup)
	db, err := database.Open(t.Context(), "exam.db", true)
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(db, true, nil, nil)
	defer func() { _ = s.close(nil) }()

	// The first of each list is the word that the others would replace.
	for typed, want := range map[string][]string{
		"sel":                                  {"sel", "select"},
		"SELECT * FR":                          {"FR", "FROM"},
		"SELECT * FROM\nrespon":                {"respon", "responses"},
		"SELECT * FROM clas":                   {"clas", `"class list"`},
		"SELECT c.surn":                        {"surn", "surname"},
		`SELECT "first n`:                      {"first n", "first name"},
		"SELECT * FROM responses WHERE surn":   {"surn"},
		"SELECT dina_f":                        {"dina_f", "dina_fit("},
		"FROM dina_fit('r', 'q') WHERE se_g":   {"se_g", "se_guess"},
		"SELECT irt_fit('respon":               {"respon", "responses"},
		"SELECT irt_fit('responses', 'lay":     {"lay", "layout="},
		"SELECT irt_fit('responses', 'item=sc": {"sc", "score"},
		"FROM irt_eap('responses', 'moc":       {"moc", "mock"},
		".mod":                                 {".mod", ".mode ", ".models "},
		".mode j":                              {"j", "json"},
		".timer o":                             {"o", "off", "on"},
		".help dina_f":                         {"dina_f", "dina_fit"},
		".import --enc":                        {"--enc", "--encoding "},
		".import qu":                           {"qu", `"quiz 1.csv"`, "quiz2.csv"},
	} {
		word, choices := s.complete(typed)
		if got := append([]string{word}, choices...); !slices.Equal(got, want) {
			t.Errorf("%q completes to %q, want %q", typed, got, want)
		}
	}
}
