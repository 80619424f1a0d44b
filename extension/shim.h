/* The one shim between SQLite and Go. It moves values and holds no statistics. */
#ifndef PSYQL_SHIM_H
#define PSYQL_SHIM_H

#include <stdint.h>
#include <stdlib.h>

#ifdef PSYQL_LOADABLE
#include "sqlite3ext.h"
SQLITE_EXTENSION_INIT3
#else
#include "sqlite_api.h"
#endif

/* The kinds of value, numbered as Go's response.Kind. */
enum { PSYQL_NULL, PSYQL_INTEGER, PSYQL_REAL, PSYQL_TEXT, PSYQL_BLOB };

/* One value, laid out as Go's host.Value so that Go reads it where it is. */
typedef struct {
  uint8_t kind;
  int64_t bits; /* an integer, or the bits of a real */
  const char *text;
  intptr_t length;
} psyql_value;

/* A run of values that owns its texts: the C side of host.Cells.
** The bits of a text are its offset * 2^32 + its length. */
typedef struct {
  uint8_t *kinds;
  int64_t *bits;
  char *text;
  size_t count, capacity;
  size_t text_length, text_capacity;
} psyql_cells;

int psyql_read_value(sqlite3_value *value, psyql_value *read);
void psyql_result_value(sqlite3_context *context, psyql_value value);

int psyql_reserve(psyql_cells *cells, size_t count, size_t text_length);
int psyql_append(psyql_cells *cells, int argc, sqlite3_value **argv);
int psyql_append_null(psyql_cells *cells);
int psyql_cell_is(const psyql_cells *cells, size_t i, sqlite3_value *value);
int psyql_equal(const psyql_cells *cells, int argc, sqlite3_value **argv);
void psyql_result(sqlite3_context *context, const psyql_cells *cells, size_t i);
void psyql_clear(psyql_cells *cells);
void psyql_release(psyql_cells *cells);

/* One form of one declared function. */
enum { PSYQL_TABLE, PSYQL_SCALAR, PSYQL_PURE, PSYQL_AGGREGATE };
enum { PSYQL_MOST_ARGUMENTS = 32, PSYQL_MOST_COLUMNS = 63 };
typedef struct {
  const char *name;
  const char *schema; /* a table's CREATE TABLE statement */
  int id;             /* its index in sqlfuncs.All */
  int form;
  int least_arguments, most_arguments;
  int columns;
  uint64_t keys; /* a bit for each column that a join can look up */
} psyql_function;

/* What xBestIndex tells xFilter. The sets have a bit for each column. */
typedef struct {
  uint32_t serial;    /* tells this plan from the table's others */
  uint32_t arguments; /* how many the call has */
  uint64_t used;      /* the columns that the query reads */
  uint64_t keyed;     /* the columns to look up */
  uint64_t listed;    /* the keyed columns that are on the left of an IN */
} psyql_plan;

int psyql_choose_plan(const psyql_function *function, uint32_t serial, sqlite3_index_info *info);
psyql_plan psyql_read_plan(const char *text);
int psyql_read_keys(psyql_cells *keys, psyql_plan plan, sqlite3_value **argv);

/* What goes to Go and what comes back. Go sets code and message if it fails. */
typedef struct {
  sqlite3 *db;
  int id;
  int depth; /* how many psyql calls are running on this thread */
  int code;
  char *message;   /* from malloc */
  uintptr_t state; /* a handle to Go's cursor or accumulator, or 0 */
  psyql_cells in, out;

  /* For a table. In keys, a NULL ends the values of each keyed column. */
  uint64_t used, keyed;
  psyql_cells keys;
  size_t found; /* the cells of out that answer the search; the rows after them are read ahead */
  int more;     /* whether more rows answer it */

  /* For an aggregate. */
  int width;   /* the number of arguments in a row of in */
  int dropped; /* how many old rows have left the window */
} psyql_call;

enum { PSYQL_EVALUATE, PSYQL_SEEK, PSYQL_FILL, PSYQL_ACCUMULATE, PSYQL_REPORT, PSYQL_CONCLUDE, PSYQL_FORGET };
int psyql_go(psyql_call *call, int request);
void psyql_end(psyql_call *call);

/* A call of a pure function. It is made once for each row, so it lives on the stack and copies no text. */
typedef struct {
  int id, argc;
  psyql_value *arguments;
  psyql_value result; /* its text is from malloc */
  int failed;         /* if so, the result is the message */
} psyql_calculation;

/* psyql_enter comes before every call into Go. It returns NULL, or why Go cannot run. */
const char *psyql_enter(void);
/* psyql_block_signals blocks the host's signals on this thread, and returns bit n - 1 for signal n. */
uint32_t psyql_block_signals(void);

int psyql_connect(sqlite3 *db, char **message, const void *api);
int psyql_register(void);
int psyql_add_table(sqlite3 *db, psyql_function *function);
int psyql_add_function(sqlite3 *db, psyql_function *function);
int psyql_add_collector(sqlite3 *db);

/* Go's calls into SQLite, which in the loadable build are macros that cgo cannot call. */
int psyql_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, int *length);
void psyql_describe(sqlite3_stmt *statement, int *columns, int *read_only, int *parameters);
const char *psyql_column_name(sqlite3_stmt *statement, int column);
int psyql_bind(sqlite3_stmt *statement, int parameter, const char *text, int length);
int psyql_collect(sqlite3_stmt *statement, int width, uintptr_t receiver);
void psyql_finalize(sqlite3_stmt *statement);
int psyql_exec(sqlite3 *db, const char *sql);
const char *psyql_message(sqlite3 *db);

#endif
