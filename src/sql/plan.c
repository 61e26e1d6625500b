/* Choosing which constraints and orders a table takes over from SQLite. */
#include "sql/plan.h"

static bool is_bound(enum sx_sql_role role, const struct sx_sql_term *term)
{
	switch (term->test) {
	case SQLITE_INDEX_CONSTRAINT_EQ:
		return role >= SX_SQL_CPU || (role && !term->is_list);
	case SQLITE_INDEX_CONSTRAINT_GT:
	case SQLITE_INDEX_CONSTRAINT_GE:
	case SQLITE_INDEX_CONSTRAINT_LT:
	case SQLITE_INDEX_CONSTRAINT_LE:
		return role == SX_SQL_TIME || role == SX_SQL_END;
	case SQLITE_INDEX_CONSTRAINT_GLOB:
	case SQLITE_INDEX_CONSTRAINT_LIKE:
		return role == SX_SQL_NAME;
	default:
		return false;
	}
}

/* The share of rows that a term is taken to leave. */
static double share_of(const struct sx_sql_table *table, const struct sx_sql_term *term)
{
	enum sx_sql_role role = table->columns.items[term->column].role;

	if (term->test != SQLITE_INDEX_CONSTRAINT_EQ)
		return table->source->is_ordered ? 0.05 : 0.3;
	return role == SX_SQL_TIME ? 1e-6 : (role == SX_SQL_CPU ? 0.2 : 1e-3);
}

static double choose_terms(const struct sx_sql_table *table, sqlite3_index_info *info,
			   struct sx_sql_plan *plan)
{
	double rows = table->source->rows;

	for (int i = 0; i < info->nConstraint && plan->term_count < SX_SQL_MAX_TERMS; i++) {
		const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
		sqlite3_value *literal;

		if (!constraint->usable || constraint->iColumn < 0 ||
		    sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY"))
			continue;

		struct sx_sql_term term = { constraint->iColumn, constraint->op,
					    sqlite3_vtab_rhs_value(info, i, &literal) == SQLITE_OK,
					    sqlite3_vtab_in(info, i, -1) };

		if (!is_bound(table->columns.items[term.column].role, &term) &&
		    !sx_sql_is_key(table, &term))
			continue;
		sqlite3_vtab_in(info, i, 1);
		plan->terms[plan->term_count++] = term;
		info->aConstraintUsage[i].argvIndex = plan->term_count;
		rows *= share_of(table, &term);
	}
	return rows;
}

/* SQLite would sort all rows to group them, which takes longer than reading the trace. */
static bool choose_groups(const struct sx_sql_table *table, sqlite3_index_info *info,
			  struct sx_sql_plan *plan)
{
	struct sx_sql_keys keys = { info->nOrderBy };

	if (sqlite3_vtab_distinct(info) != 1 || keys.count > SX_SQL_MAX_KEYS)
		return false;
	for (size_t i = 0; i < plan->term_count; i++)
		if (!plan->terms[i].is_fixed)
			return false;
	for (size_t i = 0; i < keys.count; i++) {
		int column = info->aOrderBy[i].iColumn;

		if (column < 0 || !sx_sql_can_group(&table->columns.items[column]))
			return false;
		keys.columns[i] = column;
		keys.is_falling[i] = info->aOrderBy[i].desc;
	}
	plan->groups = keys;
	return true;
}

static bool choose_order(const struct sx_sql_table *table, sqlite3_index_info *info,
			 struct sx_sql_plan *plan)
{
	const struct sqlite3_index_orderby *order = info->aOrderBy;

	if (info->nOrderBy == 1 && table->source->is_ordered && order->iColumn >= 0 &&
	    table->columns.items[order->iColumn].role == SX_SQL_TIME) {
		plan->is_backwards = order->desc;
		return true;
	}
	return info->nOrderBy && choose_groups(table, info, plan);
}

struct sx_error *sx_sql_plan(const struct sx_sql_table *table, sqlite3_index_info *info)
{
	struct sx_sql *sql = table->sql;

	SX_NEED(sx_vec_reserve(&sql->plans, 1));

	struct sx_sql_plan *plan = SX_NEED(calloc(1, sizeof(*plan)));
	double rows = choose_terms(table, info, plan);

	info->idxNum = sql->plans.count;
	sql->plans.items[sql->plans.count++] = plan;
	plan->used = info->colUsed;
	info->orderByConsumed = choose_order(table, info, plan);
	info->estimatedRows = 1 + rows;
	info->estimatedCost = 10 + rows;
	return NULL;
}

void sx_sql_drop_plans(struct sx_sql *sql)
{
	sx_vec_each(plan, &sql->plans) {
		sx_vec_each(index, &(*plan)->indexes)
			sx_sql_rows_close(index->rows);
		sx_vec_fini(&(*plan)->indexes);
		free(*plan);
	}
	sql->plans.count = 0;
}
