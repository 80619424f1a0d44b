package reader

import (
	"strings"
	"unicode"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// The words by which exports are understood, in English and Chinese.

// vocabulary is a set of words, compared as the names of columns are.
type vocabulary map[string]bool

func words(list string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(list) {
		v[source.Bare(word)] = true
	}
	return v
}

func (v vocabulary) has(text string) bool { return v[source.Bare(text)] }

// Names of columns.
var (
	// accountNames identify a person in a platform's export, the surest first.
	accountNames = source.Names{
		{"email", "email_address", "电子邮件", "电子邮件地址", "邮箱"}, {"username", "login", "用户名"},
		{"id_number", "sis_id"},
	}
	// orderNames order attempts, the surest first.
	orderNames = source.Names{
		{"attempt", "attempt_number", "attempt_no", "try", "次数", "作答次数"},
		{"completed", "submitted", "submitted_at", "answered_at", "end_date", "提交时间", "完成时间", "作答时间"},
		{"timestamp", "created_at", "datetime", "date", "order_id", "ts", "时间", "日期"},
		{"started", "started_on", "start_date", "开始时间"},
	}
	raterNames = source.Names{{
		"rater", "rater_id", "marker", "marker_id", "grader", "grader_id", "judge", "judge_id", "scorer", "examiner",
		"assessor", "评分者", "评分员", "评分人", "阅卷人", "评委",
	}}
	stateNames = source.Names{{"state", "status", "状态"}}

	// versionNames tell the versions of a test apart.
	versionNames = words("version form booklet variant paper test_version test_form key_version 版本 卷别 试卷 卷型")
	// backgroundNames describe a person or an attempt, and are hardly ever an item's.
	backgroundNames = words(`age gender sex female male class section school cohort group teacher country year
		grade_level attempt duration time_taken progress finished weight seat rank version booklet form rater
		id_number sis_id sis_user_id section_id section_sis_id class_id school_id n_correct n_incorrect
		status state location_latitude location_longitude passed
		id_cntry id_school id_class id_stud id_grade id_book it_sex it_lang
		年龄 性别 班级 年级 学校 座号 序号 编号 名次 排名 用时 卷别 班次 校次 是否及格`)
	// standingName matches the ranks of a mark sheet, and the running totals of Canvas's gradebook.
	standingName = lazyPattern(`(?:排名|名次|[ _]rank|(?:^| )(?:current|final) (?:score|points|grade))$`)
	// itemName matches the names that an item may have beside a series of numbered ones.
	itemName = lazyPattern(`item|question|task|problem|bonus|extra|essay|writing|oral|practice|example|warm|题|作文`)
	// totalNames may head a sum of items. Some could also name an item, so its values have a say.
	totalNames = words(`total totals sum score scores grade mark marks points pct percent percentage mean average result
		raw_score total_score total_points total_marks total_correct final_score final_grade subtotal
		总分 总成绩 总得分 合计 小计 得分 成绩 分数 平均分`)
)

// namedLikeTotal also takes a full mark after the name, as in Grade/10.00 and Total (20).
func namedLikeTotal(name string) bool {
	return totalNames.has(strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }))
}

// Labels of rows.
var (
	// summaryLabels are nobody's name.
	summaryLabels = words(`average averages overall_average group_average class_average class_mean item_mean
		total totals grand_total std_dev standard_deviation percent_correct %_correct
		平均 平均分 平均值 均分 总平均 总体平均 总平均分 合计 总计 得分率 正确率 标准差`)
	// headingLabels mark a row that describes the items.
	headingLabels = words(`points_possible max_points max_score max_marks maximum_marks full_marks out_of
		key answer_key correct_answer correct_answers 满分 分值 答案 标准答案 正确答案`)

	unfinishedStates = words("in_progress never_submitted not_submitted overdue abandoned not_started 进行中 从未提交 未提交")
	finishedStates   = words("finished submitted completed complete 已结束 已完成 已提交 完成")
)

// What stands in a cell of scores.
var (
	rightWords = words(`right correct yes y t pass passed ✓ ✔ √ ✅ 对 正确 是 對 正確 正解 정답
		richtig korrekt wahr ja vrai juste oui correcto correcta verdadero sí si certo correto correta sim
		giusto corretto vero goed juist rätt riktig rigtig oikein dobrze doğru верно правильно`)
	wrongWords = words(`wrong incorrect no n f fail failed x × ✗ ✘ ❌ 错 错误 否 錯 錯誤 不正解 오답
		falsch nein faux non incorrecto incorrecta falso errado incorreto incorreta não
		sbagliato errato fout onjuist nee fel feil forkert väärin źle yanlış неверно неправильно`)
	// A percentage is no mark, since it does not say of what. These two need not.
	allPercent = lazyPattern(`^100(?:[.,]0+)? ?%$`)
	noPercent  = lazyPattern(`^0(?:[.,]0+)? ?%$`)
	// absenceWords say that no score was given. Bare makes a lone full stop the empty text.
	absenceWords = words(`. ? * n/a #n/a nan null none missing absent abs excused ex not_answered no_answer
		requires_grading not_yet_graded 缺考 缺失 未答 未作答`)
)

func saysRight(text string) bool { return rightWords.has(text) || allPercent().MatchString(tidy(text)) }

func saysWrong(text string) bool { return wrongWords.has(text) || noPercent().MatchString(tidy(text)) }

// isDash reports whether a text is nothing but dashes, as exports write for what is not there.
func isDash(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.Trim(text, "-–—") == ""
}

// isNobody reports whether an id is blank, or is how another program writes a missing one.
func isNobody(v host.Value) bool {
	switch tidy(v.Text) {
	case "NA", "N/A", "#N/A", "<NA>", "NaN", "NULL":
		return true
	}
	return host.Blank(v)
}
