/* The part of SQLite's interface that the shim uses, none of it newer than 3.40.
** Declaring it here lets a plain `go build` work with no SQLite headers.
** `make check-api` compiles these declarations against the real ones. */
#ifndef PSYQL_SQLITE_API_H
#define PSYQL_SQLITE_API_H

#define SQLITE_OK 0
#define SQLITE_ERROR 1
#define SQLITE_BUSY 5
#define SQLITE_NOMEM 7
#define SQLITE_INTERRUPT 9
#define SQLITE_CONSTRAINT 19
#define SQLITE_ROW 100
#define SQLITE_DONE 101
#define SQLITE_INTEGER 1
#define SQLITE_FLOAT 2
#define SQLITE_TEXT 3
#define SQLITE_BLOB 4
#define SQLITE_NULL 5
#define SQLITE_UTF8 1
#define SQLITE_DETERMINISTIC 0x000000800
#define SQLITE_DIRECTONLY 0x000080000
#define SQLITE_INNOCUOUS 0x000200000
#define SQLITE_VTAB_INNOCUOUS 2
#define SQLITE_VTAB_DIRECTONLY 3
#define SQLITE_INDEX_CONSTRAINT_EQ 2
#define SQLITE_TRANSIENT ((sqlite3_destructor_type)-1)

typedef long long int sqlite3_int64;
typedef unsigned long long int sqlite3_uint64;
typedef void (*sqlite3_destructor_type)(void *);
typedef struct sqlite3 sqlite3;
typedef struct sqlite3_stmt sqlite3_stmt;
typedef struct sqlite3_value sqlite3_value;
typedef struct sqlite3_context sqlite3_context;

/* The check gives these structs other names, and compares their layouts. */
#ifndef API_STRUCT
#define API_STRUCT(name) name
typedef struct sqlite3_module sqlite3_module;
typedef struct sqlite3_vtab sqlite3_vtab;
typedef struct sqlite3_vtab_cursor sqlite3_vtab_cursor;
typedef struct sqlite3_index_info sqlite3_index_info;
#endif

struct API_STRUCT(sqlite3_vtab) {
  const sqlite3_module *pModule;
  int nRef;
  char *zErrMsg;
};

struct API_STRUCT(sqlite3_vtab_cursor) {
  sqlite3_vtab *pVtab;
};

struct API_STRUCT(sqlite3_index_constraint) {
  int iColumn;
  unsigned char op, usable;
  int iTermOffset;
};

struct API_STRUCT(sqlite3_index_constraint_usage) {
  int argvIndex;
  unsigned char omit;
};

struct API_STRUCT(sqlite3_index_info) {
  int nConstraint;
  struct sqlite3_index_constraint *aConstraint;
  int nOrderBy;
  void *aOrderBy;
  struct sqlite3_index_constraint_usage *aConstraintUsage;
  int idxNum;
  char *idxStr;
  int needToFreeIdxStr, orderByConsumed;
  double estimatedCost;
  sqlite3_int64 estimatedRows;
  int idxFlags;
  sqlite3_uint64 colUsed;
};

struct API_STRUCT(sqlite3_module) {
  int iVersion;
  void *xCreate;
  int (*xConnect)(sqlite3 *, void *, int, const char *const *, sqlite3_vtab **, char **);
  int (*xBestIndex)(sqlite3_vtab *, sqlite3_index_info *);
  int (*xDisconnect)(sqlite3_vtab *);
  void *xDestroy;
  int (*xOpen)(sqlite3_vtab *, sqlite3_vtab_cursor **);
  int (*xClose)(sqlite3_vtab_cursor *);
  int (*xFilter)(sqlite3_vtab_cursor *, int, const char *, int, sqlite3_value **);
  int (*xNext)(sqlite3_vtab_cursor *);
  int (*xEof)(sqlite3_vtab_cursor *);
  int (*xColumn)(sqlite3_vtab_cursor *, sqlite3_context *, int);
  int (*xRowid)(sqlite3_vtab_cursor *, sqlite3_int64 *);
  void *unused[7]; /* the rest of version 1 */
};

typedef void psyql_step_callback(sqlite3_context *, int, sqlite3_value **);
typedef void psyql_final_callback(sqlite3_context *);

int sqlite3_auto_extension(void (*)(void));
int sqlite3_create_module(sqlite3 *, const char *, const sqlite3_module *, void *);
int sqlite3_create_function(sqlite3 *, const char *, int, int, void *, psyql_step_callback *, psyql_step_callback *,
                            psyql_final_callback *);
int sqlite3_create_window_function(sqlite3 *, const char *, int, int, void *, psyql_step_callback *,
                                   psyql_final_callback *, psyql_final_callback *, psyql_step_callback *,
                                   sqlite3_destructor_type);
int sqlite3_declare_vtab(sqlite3 *, const char *);
int sqlite3_vtab_config(sqlite3 *, int, ...);
const char *sqlite3_vtab_collation(sqlite3_index_info *, int);
int sqlite3_vtab_in(sqlite3_index_info *, int, int);
int sqlite3_vtab_in_first(sqlite3_value *, sqlite3_value **);
int sqlite3_vtab_in_next(sqlite3_value *, sqlite3_value **);

int sqlite3_prepare_v2(sqlite3 *, const char *, int, sqlite3_stmt **, const char **);
int sqlite3_exec(sqlite3 *, const char *, int (*)(void *, int, char **, char **), void *, char **);
int sqlite3_step(sqlite3_stmt *);
int sqlite3_finalize(sqlite3_stmt *);
int sqlite3_stmt_readonly(sqlite3_stmt *);
int sqlite3_bind_parameter_count(sqlite3_stmt *);
int sqlite3_bind_pointer(sqlite3_stmt *, int, void *, const char *, sqlite3_destructor_type);
int sqlite3_bind_text(sqlite3_stmt *, int, const char *, int, sqlite3_destructor_type);
int sqlite3_column_count(sqlite3_stmt *);
const char *sqlite3_column_name(sqlite3_stmt *, int);
const char *sqlite3_errmsg(sqlite3 *);

int sqlite3_value_type(sqlite3_value *);
sqlite3_int64 sqlite3_value_int64(sqlite3_value *);
double sqlite3_value_double(sqlite3_value *);
const unsigned char *sqlite3_value_text(sqlite3_value *);
const void *sqlite3_value_blob(sqlite3_value *);
int sqlite3_value_bytes(sqlite3_value *);
void *sqlite3_value_pointer(sqlite3_value *, const char *);

void *sqlite3_user_data(sqlite3_context *);
sqlite3 *sqlite3_context_db_handle(sqlite3_context *);
void *sqlite3_aggregate_context(sqlite3_context *, int);
void *sqlite3_get_auxdata(sqlite3_context *, int);
void sqlite3_set_auxdata(sqlite3_context *, int, void *, sqlite3_destructor_type);
void sqlite3_result_int64(sqlite3_context *, sqlite3_int64);
void sqlite3_result_double(sqlite3_context *, double);
void sqlite3_result_text(sqlite3_context *, const char *, int, sqlite3_destructor_type);
void sqlite3_result_blob(sqlite3_context *, const void *, int, sqlite3_destructor_type);
void sqlite3_result_error(sqlite3_context *, const char *, int);
void sqlite3_result_error_code(sqlite3_context *, int);
void sqlite3_result_error_nomem(sqlite3_context *);

void *sqlite3_malloc(int);
void sqlite3_free(void *);
char *sqlite3_mprintf(const char *, ...);
int sqlite3_stricmp(const char *, const char *);

#endif
