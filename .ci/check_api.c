/* Compiles the shim's own declarations of SQLite's interface after the real ones.
** A prototype or a constant that differs is then an error, and so is a layout below. */
#include <stddef.h>

#include "sqlite3-binding.h"
#define API_STRUCT(name) shim_##name
#include "sqlite_api.h"

#define SHIM(type) ((struct shim_##type *)0)
#define REAL(type) ((struct type *)0)
#define SIZE(type) _Static_assert(sizeof *SHIM(type) == sizeof *REAL(type), "the size of " #type)
#define PLACE(type, field) \
  _Static_assert(offsetof(struct shim_##type, field) == offsetof(struct type, field) && \
                     sizeof SHIM(type)->field == sizeof REAL(type)->field, \
                 "the place of " #type "." #field)
#define FIELD(type, field) \
  PLACE(type, field);      \
  _Static_assert(__builtin_types_compatible_p(__typeof__(SHIM(type)->field), __typeof__(REAL(type)->field)), \
                 "the type of " #type "." #field)

SIZE(sqlite3_vtab);
FIELD(sqlite3_vtab, pModule);
FIELD(sqlite3_vtab, nRef);
FIELD(sqlite3_vtab, zErrMsg);

SIZE(sqlite3_vtab_cursor);
FIELD(sqlite3_vtab_cursor, pVtab);

SIZE(sqlite3_index_constraint);
FIELD(sqlite3_index_constraint, iColumn);
FIELD(sqlite3_index_constraint, op);
FIELD(sqlite3_index_constraint, usable);
FIELD(sqlite3_index_constraint, iTermOffset);

SIZE(sqlite3_index_constraint_usage);
FIELD(sqlite3_index_constraint_usage, argvIndex);
FIELD(sqlite3_index_constraint_usage, omit);

SIZE(sqlite3_index_info);
FIELD(sqlite3_index_info, nConstraint);
FIELD(sqlite3_index_info, aConstraint);
FIELD(sqlite3_index_info, nOrderBy);
PLACE(sqlite3_index_info, aOrderBy);
FIELD(sqlite3_index_info, aConstraintUsage);
FIELD(sqlite3_index_info, idxNum);
FIELD(sqlite3_index_info, idxStr);
FIELD(sqlite3_index_info, needToFreeIdxStr);
FIELD(sqlite3_index_info, orderByConsumed);
FIELD(sqlite3_index_info, estimatedCost);
FIELD(sqlite3_index_info, estimatedRows);
FIELD(sqlite3_index_info, idxFlags);
FIELD(sqlite3_index_info, colUsed);

_Static_assert(sizeof *SHIM(sqlite3_module) == offsetof(sqlite3_module, xSavepoint), "version 1 of sqlite3_module");
FIELD(sqlite3_module, iVersion);
PLACE(sqlite3_module, xCreate);
FIELD(sqlite3_module, xConnect);
FIELD(sqlite3_module, xBestIndex);
FIELD(sqlite3_module, xDisconnect);
PLACE(sqlite3_module, xDestroy);
FIELD(sqlite3_module, xOpen);
FIELD(sqlite3_module, xClose);
FIELD(sqlite3_module, xFilter);
FIELD(sqlite3_module, xNext);
FIELD(sqlite3_module, xEof);
FIELD(sqlite3_module, xColumn);
FIELD(sqlite3_module, xRowid);
