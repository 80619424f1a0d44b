/* The statements that Go runs on the calling connection. */
#include "_cgo_export.h"
#include "shim.h"

int psyql_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, int *length) {
  const char *tail = sql;
  int code = sqlite3_prepare_v2(db, sql, -1, statement, &tail);
  *length = (int)(tail - sql);
  return code;
}

void psyql_describe(sqlite3_stmt *statement, int *columns, int *read_only, int *parameters) {
  *columns = sqlite3_column_count(statement);
  *read_only = sqlite3_stmt_readonly(statement);
  *parameters = sqlite3_bind_parameter_count(statement);
}

const char *psyql_column_name(sqlite3_stmt *statement, int column) { return sqlite3_column_name(statement, column); }

int psyql_bind(sqlite3_stmt *statement, int parameter, const char *text, int length) {
  return sqlite3_bind_text(statement, parameter, length ? text : "", length, SQLITE_TRANSIENT);
}

void psyql_finalize(sqlite3_stmt *statement) { sqlite3_finalize(statement); }

const char *psyql_message(sqlite3 *db) { return sqlite3_errmsg(db); }

int psyql_exec(sqlite3 *db, const char *sql) { return sqlite3_exec(db, sql, NULL, NULL, NULL); }

/* Rows are read through an aggregate, whose first argument is a pointer to a sink. SQL cannot forge one. */
typedef struct {
  psyql_cells cells;
  size_t width;      /* cells in a row */
  size_t batch_size; /* cells that fill a batch */
  size_t delivered;  /* cells in all earlier batches */
  uintptr_t receiver;
} sink;

static const char sink_type[] = "psyql";

/* Each batch wakes another thread, and the last is worked on while SQLite idles. So batches start small, and double
** whenever the source has proved to be LONG_SOURCE batches long. Long texts fill a batch sooner. */
enum { FIRST_BATCH = 12288, LARGEST_BATCH = 200000, LONG_SOURCE = 96, TEXT_PER_CELL = 8 };

static int is_full(const sink *s) {
  int large = s->cells.count >= s->batch_size || s->cells.text_length >= TEXT_PER_CELL * s->batch_size;
  return large && s->cells.count % s->width == 0;
}

/* deliver hands a batch to Go, and returns an error if Go wants no more. */
static int deliver(sink *s) {
  if (psyql_enter()) return SQLITE_ERROR;
  int refused = psyqlReceive(s->receiver, &s->cells);
  s->delivered += s->cells.count;
  if (s->delivered / LONG_SOURCE > s->batch_size && s->batch_size < LARGEST_BATCH / 2) s->batch_size *= 2;
  psyql_clear(&s->cells);
  return refused ? SQLITE_ERROR : SQLITE_OK;
}

static void collect_row(sqlite3_context *context, int argc, sqlite3_value **argv) {
  sink **known = sqlite3_aggregate_context(context, sizeof *known);
  if (known && !*known && argc > 0) *known = sqlite3_value_pointer(argv[0], sink_type);
  sink *s = known ? *known : NULL;
  if (!s) {
    sqlite3_result_error(context, "psyql_collect() is for psyql's own use", -1);
  } else if (psyql_append(&s->cells, argc - 1, argv + 1) != SQLITE_OK) {
    sqlite3_result_error_nomem(context);
  } else if (is_full(s) && deliver(s) != SQLITE_OK) {
    sqlite3_result_error(context, "the rows were refused", -1);
  }
}

static void collect_end(sqlite3_context *context) { (void)context; }

int psyql_add_collector(sqlite3 *db) {
  const int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
  return sqlite3_create_function(db, "psyql_collect", -1, flags, NULL, NULL, collect_row, collect_end);
}

int psyql_collect(sqlite3_stmt *statement, int width, uintptr_t receiver) {
  sink s = {.width = width, .batch_size = FIRST_BATCH, .receiver = receiver};
  int code = sqlite3_bind_pointer(statement, 1, &s, sink_type, NULL);
  if (code == SQLITE_OK) code = sqlite3_step(statement);
  if (code == SQLITE_ROW) code = s.cells.count ? deliver(&s) : SQLITE_OK;
  psyql_release(&s.cells);
  return code;
}
