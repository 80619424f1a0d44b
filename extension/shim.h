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

/* The kinds of cell, as Go numbers them. */
enum { PSYQL_NULL, PSYQL_INTEGER, PSYQL_REAL, PSYQL_TEXT, PSYQL_BLOB };

/* A run of values: the C side of host.Cells. */
typedef struct {
  uint8_t *kinds;
  int64_t *bits;
  char *text;
  size_t count, room, text_length, text_room;
} psyql_cells;

int psyql_append(psyql_cells *cells, int argc, sqlite3_value **argv);
int psyql_append_null(psyql_cells *cells);
int psyql_set(psyql_cells *cells, const uint8_t *kinds, const int64_t *bits, size_t count, const char *text, size_t text_length);
int psyql_holds(const psyql_cells *cells, int argc, sqlite3_value **argv);
void psyql_result(sqlite3_context *context, const psyql_cells *cells, size_t i);
void psyql_release(psyql_cells *cells);

/* One form of one declared function. */
enum { PSYQL_TABLE, PSYQL_SCALAR, PSYQL_PURE, PSYQL_AGGREGATE };
enum { PSYQL_MOST_ARGUMENTS = 32, PSYQL_MOST_COLUMNS = 31 };
typedef struct {
  const char *name, *schema;
  int id, form, least_arguments, most_arguments, columns;
  uint32_t keys; /* the columns that a join can look up */
} psyql_function;

/* What xBestIndex tells xFilter. Of the keyed columns, the listed ones are on the left of an IN. */
typedef struct {
  unsigned serial, arguments;
  uint32_t used, keyed, listed;
} psyql_plan;

int psyql_choose_plan(const psyql_function *function, unsigned serial, sqlite3_index_info *info);
psyql_plan psyql_read_plan(const char *text);
int psyql_read_keys(psyql_cells *keys, psyql_plan plan, sqlite3_value **argv);

/* What goes to Go and what comes back. Go sets code and message if it fails. */
typedef struct {
  sqlite3 *db;
  int id, depth, code;
  char *message; /* from malloc */
  uintptr_t state; /* a handle of Go's, or 0 */
  psyql_cells in, out;
  /* A table: the columns read and looked up, the values looked up, and whether rows follow those in out.
  ** A NULL, which equals nothing, ends each column's values. */
  uint32_t used, keyed;
  psyql_cells keys;
  int more;
  /* An aggregate: how many arguments a row of in has, and how many old rows leave the window. */
  int width, dropped;
} psyql_call;

enum { PSYQL_EVALUATE, PSYQL_SEEK, PSYQL_FILL, PSYQL_ACCUMULATE, PSYQL_REPORT, PSYQL_CONCLUDE, PSYQL_FORGET };
int psyql_go(psyql_call *call, int request);
void psyql_end(psyql_call *call);

/* Every call into Go stands between these. Entering fails in a forked child. */
int psyql_enter(int *restore);
void psyql_leave(int restore);
/* And Go's longer calls back into SQLite between these. */
int psyql_pause(void);
void psyql_resume(int paused);
extern const char psyql_forked_message[];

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
