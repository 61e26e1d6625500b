/* What the tables of analyses share. */
#pragma once

#include "sql/database.h"

struct sx_sql_cell sx_sql_state(struct sx_state value);
/* Fail with advice unless there is an XML analysis. */
struct sx_error *sx_sql_need_xml(const struct sx_sql_table *table);
