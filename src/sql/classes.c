/* The table of a class: a typed column for each field, and one for the labels of each. */
#include "model/display.h"
#include "sql/events.h"

/* Recordings from different kernels give a class different fields, and the table has them all. */
struct layout {
	struct sx_map slots; /* from the index of a class to its place in the table's */
	SX_VEC(const struct sx_field **) fields; /* for each column: by that place, or NULL */
};

/* A field of any of the classes, before it has a column. */
struct member {
	const struct sx_field *first, **fields;
	enum sx_sql_type type;
	bool has_labels;
	const char *name;
};

struct builder {
	struct sx_sql_table *table;
	struct layout *layout;
	struct sx_pool field_names, column_names;
	SX_VEC(struct member) members; /* by the id of a field's name */
};

static void builder_fini(struct builder *b)
{
	sx_pool_fini(&b->field_names);
	sx_pool_fini(&b->column_names);
	sx_vec_fini(&b->members);
}

static enum sx_sql_type type_of(const struct sx_type *type)
{
	switch (type->kind) {
	case SX_INT:
		return type->bits == 64 && !type->is_signed ? SX_SQL_TYPE_UNSIGNED :
							      SX_SQL_TYPE_INTEGER;
	case SX_FLOAT:
		return SX_SQL_TYPE_REAL;
	case SX_STRING:
		return SX_SQL_TYPE_TEXT;
	case SX_BLOB:
		return SX_SQL_TYPE_BLOB;
	default:
		return SX_SQL_TYPE_JSON;
	}
}

/* The thread's ids and name have their columns already. */
static bool has_column(const struct sx_field *field)
{
	return sx_field_is_listed(field) &&
	       (field->scope == SX_SCOPE_PAYLOAD ||
		(field != field->cls->roles[SX_ROLE_COMM] && strcmp(field->name, "tid") != 0 &&
		 strcmp(field->name, "pid") != 0));
}

static struct sx_error *add_member(struct builder *b, size_t slot, const struct sx_field *field)
{
	SX_AUTO(sx_buf_fini) struct sx_buf name = {};
	enum sx_sql_type type = type_of(&field->type);

	sx_buf_printf(&name, "%c%s", field->scope == SX_SCOPE_PAYLOAD ? 'p' : 'c', field->name);

	int32_t id = sx_pool_add(&b->field_names, sx_span_of(sx_buf_string(&name)));

	SX_NEED(id >= 0 && !name.failed && sx_vec_extend(&b->members, id + 1));

	struct member *member = &b->members.items[id];

	if (!member->first) {
		*member = (struct member){ field, .type = type };
		member->fields = SX_NEED(sx_arena_new(
			&b->table->sql->arena, const struct sx_field *, b->table->classes.count));
	}
	if (member->type != type)
		member->type = SX_MAX(member->type, type) == SX_SQL_TYPE_UNSIGNED ?
				       SX_SQL_TYPE_INTEGER :
				       SX_SQL_TYPE_ANY;
	member->fields[slot] = field;
	member->has_labels |= sx_field_has_labels(field);
	return NULL;
}

static struct sx_error *claim(struct builder *b, const char *prefix, const char *name,
			      const char *suffix, const char **out)
{
	struct sx_arena *arena = &b->table->sql->arena;
	const char *whole = SX_NEED(sx_arena_printf(arena, "%s%s%s", prefix, name, suffix));

	return sx_sql_claim(&b->column_names, arena, whole, out);
}

static struct sx_error *add_column(struct builder *b, struct sx_sql_column column,
				   const struct sx_field **fields)
{
	SX_NEED(sx_vec_push(&b->table->columns, column));
	SX_NEED(sx_vec_push(&b->layout->fields, fields));
	return NULL;
}

/* Each is there as ctx_NAME, and as plain NAME too unless the payload has taken that. */
static struct sx_error *add_context(struct builder *b)
{
	for (const struct sx_sql_column *at = sx_sql_events.columns;
	     at->content <= SX_SQL_EVENT_COMM; at++) {
		struct sx_sql_column column = *at;

		if (sx_sql_claimed(&b->column_names, at->name) < 0) {
			SX_TRY(claim(b, "", at->name, "", &column.name));
			SX_TRY(add_column(b, column, NULL));
			column.is_hidden = true;
		}
		SX_TRY(claim(b, "ctx_", at->name, "", &column.name));
		SX_TRY(add_column(b, column, NULL));
	}
	return NULL;
}

static struct sx_error *add_field(struct builder *b, const struct member *member)
{
	struct sx_sql_column column = { member->name, member->type, SX_SQL_EVENT_FIELD };
	const char *name = member->first->name;

	if (!column.name)
		SX_TRY(claim(b, sx_sql_claimed(&b->column_names, name) < 0 ? "" : "ctx_", name, "",
			     &column.name));
	SX_TRY(add_column(b, column, member->fields));
	if (!member->has_labels)
		return NULL;
	SX_TRY(claim(b, "", column.name, "_label", &name));
	return add_column(b, (struct sx_sql_column){ name, SX_SQL_TYPE_TEXT, SX_SQL_EVENT_LABEL },
			  member->fields);
}

static struct sx_error *describe(struct sx_sql_table *table)
{
	SX_AUTO(builder_fini) struct builder b = { table };

	table->state = table->state ?: SX_NEED(sx_arena_new(&table->sql->arena, struct layout, 1));
	b.layout = table->state;
	b.layout->fields.count = 0;
	for (size_t slot = 0; slot < table->classes.count; slot++) {
		const struct sx_class *cls = table->classes.items[slot];

		*SX_NEED(sx_map_insert(&b.layout->slots, cls->index)) = slot;
		sx_class_each(field, cls)
			if (has_column(field))
				SX_TRY(add_member(&b, slot, field));
	}
	/* The payload has the first choice of names. */
	sx_vec_each(member, &b.members)
		if (member->first->scope == SX_SCOPE_PAYLOAD)
			SX_TRY(claim(&b, "", member->first->name, "", &member->name));
	SX_TRY(add_context(&b));
	sx_vec_each(member, &b.members)
		SX_TRY(add_field(&b, member));
	return NULL;
}

static struct sx_sql_cell read_field(const struct sx_event *event, const struct sx_field *field,
				     struct sx_buf *scratch)
{
	if (field->type.kind == SX_INT)
		return sx_sql_integer(sx_field_int(event, field));
	if (field->type.kind == SX_STRING)
		return sx_sql_span(sx_field_text(event, field));

	struct sx_value value = sx_field_value(event, field);

	if (field->type.kind == SX_FLOAT)
		return (struct sx_sql_cell){ SX_SQL_REAL, .real = value.real };
	if (field->type.kind == SX_BLOB)
		return (struct sx_sql_cell){ SX_SQL_BLOB, .bytes = value.bytes };
	sx_display_json(scratch, &value);
	return sx_sql_made(scratch);
}

static struct sx_sql_cell read_cell(const struct sx_sql_table *table, const void *row,
				    size_t column, struct sx_buf *scratch)
{
	const struct layout *layout = table->state;
	const struct sx_field **fields = layout->fields.items[column];
	const struct sx_event *event = row;

	if (!fields)
		return sx_sql_events_read(table, row, column, scratch);

	const struct sx_field *field =
		fields[table->classes.count > 1 ? *sx_map_find(&layout->slots, event->cls->index) :
						  0];

	if (field && table->columns.items[column].content == SX_SQL_EVENT_FIELD)
		return read_field(event, field, scratch);
	return field && sx_display_label(scratch, event, field) ? sx_sql_made(scratch) :
								  (struct sx_sql_cell){};
}

static void fini(struct sx_sql_table *table)
{
	struct layout *layout = table->state;

	sx_map_fini(&layout->slots);
	sx_vec_fini(&layout->fields);
}

const struct sx_sql_source sx_sql_class_events = {
	.describe = describe,
	.open = sx_sql_events_open,
	.next = sx_sql_events_next,
	.close = sx_sql_events_close,
	.read = read_cell,
	.gather = sx_sql_events_gather,
	.fini = fini,
	.is_ordered = true,
	.rows = 1e6,
};
