/* Which of a query's constraints a table function takes: its arguments, and the keys to look up. */
#include <string.h>

#include "shim.h"

enum { NO_CONSTRAINT = -1, NOT_YET_USABLE = -2 };

/* A function costs as much to run as a large table to scan, and each key that is looked up divides that. */
enum { SCAN_COST = 1000000, SCAN_ROWS = 10000, KEY_SELECTIVITY = 1000 };

static uint64_t only(int column) { return (uint64_t)1 << column; }
static int has(uint64_t set, int column) { return set >> column & 1; }

/* equality returns a constraint that a column equals something, which this order of tables can use. */
static int equality(sqlite3_index_info *info, int column) {
  int found = NO_CONSTRAINT;
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraint[i].iColumn != column || info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (info->aConstraint[i].usable) return i;
    found = NOT_YET_USABLE;
  }
  return found;
}

/* A plan travels as text, which EXPLAIN prints. Each byte is written as two letters from 'a' to 'p', which are
** quicker to read back than numbers, once for each row of a join. */
static char *write_plan(psyql_plan plan) {
  unsigned char bytes[sizeof plan];
  char text[2 * sizeof plan + 1] = {0};
  memcpy(bytes, &plan, sizeof plan);
  for (size_t i = 0; i < sizeof plan; i++) {
    text[i] = 'a' + (bytes[i] & 15);
    text[sizeof plan + i] = 'a' + (bytes[i] >> 4);
  }
  return sqlite3_mprintf("%s", text);
}

psyql_plan psyql_read_plan(const char *text) {
  psyql_plan plan;
  unsigned char bytes[sizeof plan];
  for (size_t i = 0; i < sizeof plan; i++) bytes[i] = (text[i] - 'a') | (text[sizeof plan + i] - 'a') << 4;
  memcpy(&plan, bytes, sizeof plan);
  return plan;
}

int psyql_choose_plan(const psyql_function *f, uint32_t serial, sqlite3_index_info *info) {
  psyql_plan plan = {.serial = serial, .used = info->colUsed & (only(f->columns) - 1)};
  while (plan.arguments < PSYQL_MOST_ARGUMENTS) {
    int i = equality(info, f->columns + plan.arguments);
    if (i == NO_CONSTRAINT) break;
    if (i == NOT_YET_USABLE) return SQLITE_CONSTRAINT;
    plan.arguments++;
    info->aConstraintUsage[i].argvIndex = plan.arguments;
    info->aConstraintUsage[i].omit = 1;
  }
  int passed = plan.arguments;
  info->estimatedCost = SCAN_COST;
  info->estimatedRows = SCAN_ROWS;
  for (int column = 0; column < f->columns; column++) {
    int i = has(f->keys, column) ? equality(info, column) : NO_CONSTRAINT;
    if (i < 0 || sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0) continue;
    /* The look-up may find too many rows, so omit stays off and SQLite checks each again. */
    passed++;
    info->aConstraintUsage[i].argvIndex = passed;
    plan.keyed |= only(column);
    /* Take an IN list whole. Given one value at a time, SQLite would check without the subquery's affinity,
    ** and lose '7' beside 7. */
    if (sqlite3_vtab_in(info, i, 1)) plan.listed |= only(column);
    info->estimatedCost /= KEY_SELECTIVITY;
    info->estimatedRows = 1 + info->estimatedRows / KEY_SELECTIVITY;
  }
  /* 3.40 also asks about each arm of an OR alone, with no arguments. An error would fail the whole query, so such
  ** a plan is only made too dear to choose. */
  if ((int)plan.arguments < f->least_arguments) info->estimatedCost = 1e50;
  info->idxStr = write_plan(plan);
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

/* append_key leaves out NULL, which equals nothing. */
static int append_key(psyql_cells *keys, sqlite3_value *key) {
  return sqlite3_value_type(key) == SQLITE_NULL ? SQLITE_OK : psyql_append(keys, 1, &key);
}

static int append_list(psyql_cells *keys, sqlite3_value *list) {
  sqlite3_value *key;
  int code = sqlite3_vtab_in_first(list, &key);
  while (code == SQLITE_OK) {
    code = append_key(keys, key);
    if (code == SQLITE_OK) code = sqlite3_vtab_in_next(list, &key);
  }
  return code == SQLITE_DONE ? SQLITE_OK : code;
}

int psyql_read_keys(psyql_cells *keys, psyql_plan plan, sqlite3_value **argv) {
  int code = SQLITE_OK;
  psyql_clear(keys);
  for (int column = 0; code == SQLITE_OK && plan.keyed >> column; column++) {
    if (!has(plan.keyed, column)) continue;
    code = has(plan.listed, column) ? append_list(keys, *argv) : append_key(keys, *argv);
    if (code == SQLITE_OK) code = psyql_append_null(keys);
    argv++;
  }
  return code;
}
