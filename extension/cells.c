/* Values and batches of values, on their way into Go or out of it. */
#include <string.h>

#include "shim.h"

/* read_value leaves a text in SQLite's memory. It is inlined in the loop that reads every response. */
static inline int read_value(sqlite3_value *value, psyql_value *read) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) {
    *read = (psyql_value){.kind = PSYQL_INTEGER, .bits = sqlite3_value_int64(value)};
    return SQLITE_OK;
  }
  if (type == SQLITE_FLOAT) {
    double real = sqlite3_value_double(value);
    *read = (psyql_value){.kind = PSYQL_REAL};
    memcpy(&read->bits, &real, sizeof real);
    return SQLITE_OK;
  }
  if (type == SQLITE_NULL) {
    *read = (psyql_value){.kind = PSYQL_NULL};
    return SQLITE_OK;
  }
  if (type == SQLITE_TEXT) {
    *read = (psyql_value){.kind = PSYQL_TEXT, .text = (const char *)sqlite3_value_text(value)};
  } else {
    *read = (psyql_value){.kind = PSYQL_BLOB, .text = sqlite3_value_blob(value)};
  }
  read->length = sqlite3_value_bytes(value);
  return read->length && !read->text ? SQLITE_NOMEM : SQLITE_OK;
}

int psyql_read_value(sqlite3_value *value, psyql_value *read) { return read_value(value, read); }

static inline void result_value(sqlite3_context *context, psyql_value value) {
  double real;
  /* SQLite would take a null pointer for NULL. */
  const char *text = value.length ? value.text : "";
  switch (value.kind) {
  case PSYQL_INTEGER:
    sqlite3_result_int64(context, value.bits);
    break;
  case PSYQL_REAL:
    memcpy(&real, &value.bits, sizeof real);
    sqlite3_result_double(context, real);
    break;
  case PSYQL_TEXT:
    sqlite3_result_text(context, text, (int)value.length, SQLITE_TRANSIENT);
    break;
  case PSYQL_BLOB:
    sqlite3_result_blob(context, text, (int)value.length, SQLITE_TRANSIENT);
    break;
  }
}

void psyql_result_value(sqlite3_context *context, psyql_value value) { result_value(context, value); }

/* grown at least doubles a capacity, so that appending takes constant time on average. */
static size_t grown(size_t capacity, size_t needed) {
  enum { LEAST_CAPACITY = 16 };
  size_t doubled = 2 * capacity + LEAST_CAPACITY;
  return needed > doubled ? needed : doubled;
}

/* psyql_reserve makes room for that many values and bytes of text in all. */
int psyql_reserve(psyql_cells *cells, size_t count, size_t text_length) {
  if (count > cells->capacity) {
    size_t capacity = grown(cells->capacity, count);
    uint8_t *kinds = realloc(cells->kinds, capacity);
    if (!kinds) return SQLITE_NOMEM;
    cells->kinds = kinds;
    int64_t *bits = realloc(cells->bits, capacity * sizeof *bits);
    if (!bits) return SQLITE_NOMEM;
    cells->bits = bits;
    cells->capacity = capacity;
  }
  if (text_length > INT32_MAX) return SQLITE_NOMEM;
  if (text_length > cells->text_capacity) {
    size_t capacity = grown(cells->text_capacity, text_length);
    char *text = realloc(cells->text, capacity);
    if (!text) return SQLITE_NOMEM;
    cells->text = text;
    cells->text_capacity = capacity;
  }
  return SQLITE_OK;
}

/* append_text copies a value's text to the cells, and sets its bits to say where. */
static inline int append_text(psyql_cells *cells, psyql_value *value) {
  size_t end = cells->text_length + value->length;
  int short_of_room = end > cells->text_capacity || end > INT32_MAX;
  if (short_of_room && psyql_reserve(cells, 0, end) != SQLITE_OK) return SQLITE_NOMEM;
  if (value->length) memcpy(cells->text + cells->text_length, value->text, value->length);
  value->bits = (int64_t)cells->text_length << 32 | value->length;
  cells->text_length = end;
  return SQLITE_OK;
}

int psyql_append(psyql_cells *cells, int argc, sqlite3_value **argv) {
  size_t count = cells->count + argc;
  if (count > cells->capacity && psyql_reserve(cells, count, 0) != SQLITE_OK) return SQLITE_NOMEM;
  uint8_t *kinds = cells->kinds + cells->count;
  int64_t *bits = cells->bits + cells->count;
  for (int i = 0; i < argc; i++) {
    psyql_value value;
    if (read_value(argv[i], &value) != SQLITE_OK) return SQLITE_NOMEM;
    if (value.kind >= PSYQL_TEXT && append_text(cells, &value) != SQLITE_OK) return SQLITE_NOMEM;
    kinds[i] = value.kind;
    bits[i] = value.bits;
  }
  cells->count = count;
  return SQLITE_OK;
}

int psyql_append_null(psyql_cells *cells) {
  if (cells->count == cells->capacity && psyql_reserve(cells, cells->count + 1, 0) != SQLITE_OK) return SQLITE_NOMEM;
  cells->kinds[cells->count] = PSYQL_NULL;
  cells->bits[cells->count] = 0;
  cells->count++;
  return SQLITE_OK;
}

static psyql_value cell_at(const psyql_cells *cells, size_t i) {
  uint8_t kind = cells->kinds[i];
  int64_t bits = cells->bits[i];
  if (kind < PSYQL_TEXT) return (psyql_value){.kind = kind, .bits = bits};
  return (psyql_value){.kind = kind, .text = cells->text + (bits >> 32), .length = bits & INT32_MAX};
}

/* psyql_cell_is reports whether a cell is exactly this value, in kind too. */
int psyql_cell_is(const psyql_cells *cells, size_t i, sqlite3_value *value) {
  psyql_value known = cell_at(cells, i);
  psyql_value given;
  if (read_value(value, &given) != SQLITE_OK) return 0;
  if (given.kind != known.kind || given.bits != known.bits || given.length != known.length) return 0;
  return !given.length || memcmp(given.text, known.text, given.length) == 0;
}

/* psyql_equal reports whether the cells are exactly these values. */
int psyql_equal(const psyql_cells *cells, int argc, sqlite3_value **argv) {
  if (cells->count != (size_t)argc) return 0;
  for (int i = 0; i < argc; i++) {
    if (!psyql_cell_is(cells, i, argv[i])) return 0;
  }
  return 1;
}

void psyql_result(sqlite3_context *context, const psyql_cells *cells, size_t i) {
  result_value(context, cell_at(cells, i));
}

/* psyql_clear empties the cells and keeps their memory. */
void psyql_clear(psyql_cells *cells) {
  cells->count = 0;
  cells->text_length = 0;
}

void psyql_release(psyql_cells *cells) {
  free(cells->kinds);
  free(cells->bits);
  free(cells->text);
  *cells = (psyql_cells){0};
}
