/* Records of a database: which model a value was read from, and which fields are written. */
#include <ctype.h>

#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"
#include "base/text.h"

#define RECORD_ROOT NAME("@record")
#define CAST_FIELDS "id created_at updated_at created_on updated_on lock_version"
#define MAX_COLUMNS 64
#define MAX_NESTING 2

const struct path *record_of(const struct path *id)
{
	while (id && id->parent && id->parent->name != RECORD_ROOT)
		id = id->parent;
	return id && id->parent ? id : NULL;
}

/* `first_name`, `firstName` and `getFirstName` are one field. */
static const char *field_name(const char *name, size_t len)
{
	size_t skip =
		len > 3 && text_starts_with(name, "get") && isupper((unsigned char)name[3]) ? 3 : 0;
	return model_name(name + skip, len - skip);
}

bool record_reads(const struct path *id, const char *field)
{
	const struct path *model = record_of(id), *columns = id;
	if (field == NAME("*"))
		return id != model && !name_has_word(id->name, "id uuid pk at date count");
	for (const struct path *at = id; at != model; columns = at, at = at->parent)
		if (field_name(at->name, strlen(at->name)) == field)
			return true;
	/* A row's item goes by its place in the statement. */
	const char *cursor = columns->name + 1, *word = NULL;
	long place = *columns->name == '=' && isdigit((unsigned char)*id->name)
			     ? strtol(id->name, NULL, 10)
			     : -1;
	for (size_t len; place >= 0 && (len = words_next(&cursor, &word)); place--)
		if (!place)
			return name_of_bytes(word, len) == field;
	return false;
}

bool record_is_whole_account(const struct path *id)
{
	static const char rows[] =
		"[] 0 find find_one all first one one_or_none get filter filter_by order_by limit "
		"values scalars rows fetchall fetchone fetchmany lean exec sort toArray toObject "
		"__dict__";
	const struct path *model = record_of(id);
	if (!model || !words_contain("user account member customer", model->name))
		return false;
	for (; id != model; id = id->parent)
		if (*id->name == '=' ? !text_equal(id->name, "=? ") &&
					       !name_has_word(id->name, "password passwordhash")
				     : !words_contain(rows, id->name) ||
					       (isdigit((unsigned char)*id->name) &&
						id->parent->name == NAME("fetchone")))
			return false;
	return true;
}

static const struct value *as_record(struct engine *e, const struct value *value,
				     const struct path *id, const struct form *at)
{
	return value_with_taints(e->arena, value_loosen(e->arena, value),
				 taints_mark(e->arena,
					     source_taints(e, NULL, FROM_PARAMETER, id, at), 0, 0,
					     TAINT_WHOLE));
}

static const struct path *record_id(const char *model)
{
	return path_child(path_child(NULL, RECORD_ROOT), model);
}

static const char *model_of(const struct value *value)
{
	taints_each (taint, value->taints)
		if (record_of(taint->id))
			return record_of(taint->id)->name;
	return value->class && value->class->name && value->kind == VALUE_OBJECT && value->count
		       ? model_name(value->class->name, strlen(value->class->name))
		       : NULL;
}

static void note_write(struct engine *e, const char *model, const char *field,
		       const struct value *value, const struct form *at)
{
	struct hit hit = {.flaw = &e->rules->storing,
			  .file = current_file(e),
			  .at = at,
			  .symbol = e->frame->scope->symbol,
			  .sink = name_of(arena_format(e->arena, "%s %s", model, field))};
	check_named_credential(e, field, &(struct operand){.value = value}, at);
	const struct taints *taints = field ? value_all_taints(e->arena, value) : NULL;
	taints_each (taint, taints) {
		hit.taint = *taint;
		hit.taint.safe |= facts_about(current(e)->facts, taint->id);
		if (taint->origin == FROM_REQUEST && hit.taint.safe != e->rules->data_flaws)
			add_hit(e, hit);
	}
}

/* To find a record by a password as it was typed, the table must hold it so. */
static void note_sought_password(struct engine *e, const char *model, const struct call *call)
{
	const struct taints *given =
		call_taints(e, call, &(struct selector){.positions = UINT32_MAX});
	taints_each (taint, given)
		if (model && taint_is_password(taint))
			note_write(e, model, NAME("password"),
				   value_with_taints(e->arena, &value_unknown,
						     taints_of(e->arena, *taint)),
				   call->at);
}

void compare_with_record(struct engine *e, const struct value *input, const struct value *field,
			 const struct form *at)
{
	taints_each (taint, field->taints)
		if (record_of(taint->id) && taint->id->name == NAME("password"))
			note_write(e, record_of(taint->id)->name, NAME("password"), input, at);
}

static void mark_attributes(struct taint *taint, void *unused)
{
	taint->fields = taint->fields ?: NAME("* " CAST_FIELDS);
}

const struct taints *as_attributes(struct engine *e, const struct taints *given)
{
	return e->does->constructs_by_method ? taints_edit(e->arena, given, mark_attributes, NULL)
					     : given;
}

const struct value *read_record(struct engine *e, const struct rule *rule, const struct call *call,
				const struct value *result)
{
	if (call_operand(call, &(struct selector){.keywords = "password"}).value)
		note_sought_password(e, written_model(e, call->at), call);
	const struct taints *row = call->receiver.value ? call->receiver.value->taints : NULL;
	struct operand found[MAX_OPERANDS + 1];
	for (size_t i = 0, count = call_select(call, &rule->to, found); i < count; i++) {
		const struct class *class = found[i].value->class;
		/* A row's columns go to the operands in order. */
		if (!class && row && record_of(row->items[0].id) &&
		    !(found[i].value->flags & VALUE_PLAIN))
			store_back(e, found[i].form,
				   as_record(e, found[i].value,
					     path_child(row->items[0].id,
							name_of(arena_format(e->arena, "%zu", i))),
					     call->at));
		else if (class)
			store_back(e, found[i].form,
				   as_record(e, found[i].value,
					     record_id(model_name(class->name, strlen(class->name))
							       ?: class->name),
					     call->at));
	}
	const struct taints *rows =
		call_taints(e, call, &(struct selector){.positions = 1, .receiver = true});
	if (rows && record_of(rows->items[0].id) && rule->to.result)
		return as_record(e, result, rows->items[0].id, call->at);
	const char *model = rule->to.result && !result->taints ? written_model(e, call->at) : NULL;
	return model ? as_record(e, result, record_id(model), call->at) : result;
}

static void write_members(struct engine *e, const char *model, const struct value *value,
			  const struct form *at, unsigned depth)
{
	if (value->taints && (value->taints->items[0].flags & TAINT_WHOLE || value->class))
		note_write(e, model, NAME("*"),
			   value_with_taints(e->arena, &value_unknown, value->taints), at);
	for (size_t i = 0; i < value->count; i++) {
		const struct member *member = &value->members[i];
		if (member->key && words_contain("where filter", member->key))
			continue;
		if (depth < MAX_NESTING &&
		    (!member->key ||
		     words_contain("data $set defaults create update", member->key)))
			write_members(e, model, member->value, at, depth + 1);
		else if (member->key)
			note_write(e, model, field_name(member->key, strlen(member->key)),
				   member->value, at);
	}
}

/* As in `statement.setString(2, name)`, which is like running it with only that value known. */
static void write_bound_value(struct engine *e, const struct call *call)
{
	const struct value *position = call->operands[0].value;
	if (position->kind != VALUE_NUMBER || position->number < 1 ||
	    position->number > MAX_OPERANDS)
		return;
	struct call run = {.at = call->at, .receiver = call->receiver};
	for (int64_t i = 1; i < position->number; i++)
		call_add(&run, &value_unknown, NULL, NULL);
	call_add(&run, value_with_taints(e->arena, &value_unknown, call->operands[1].value->taints),
		 NULL, NULL);
	run_statement(e, &run, &value_unknown);
}

void write_record(struct engine *e, const struct rule *rule, const struct call *call)
{
	if (call->count == 2 && call->receiver.value && call->receiver.value->text &&
	    call->operands[1].value->taints)
		write_bound_value(e, call);
	struct operand found[MAX_OPERANDS + 1];
	for (size_t i = 0, count = call_select(call, &rule->subject, found); i < count; i++) {
		const struct value *value = found[i].value;
		const char *model = value->flags & VALUE_TAINTED
					    ? model_of(value) ?: written_model(e, call->at)
					    : NULL;
		if (model && found[i].keyword && value->kind != VALUE_OBJECT)
			note_write(e, model, field_name(found[i].keyword, strlen(found[i].keyword)),
				   value, call->at);
		else if (model)
			write_members(e, model, value, call->at, 0);
	}
}

void write_field(struct engine *e, const struct value *owner, const char *name,
		 const struct value *value, const struct form *at)
{
	if (value->flags & VALUE_TAINTED && owner->taints && record_of(owner->taints->items[0].id))
		note_write(e, model_of(owner), field_name(name, strlen(name)), value, at);
}

/* The name that ends the next item of a list in SQL, up to `=` if it has one. Moves past its comma.
 */
static const char *next_column(const char **cursor, const char *end)
{
	const char *at = *cursor, *stop = at;
	for (int depth = 0; stop < end && (depth || *stop != ','); stop++)
		depth += (*stop == '(') - (*stop == ')');
	*cursor = stop + (stop < end);
	stop = memchr(at, '=', (size_t)(stop - at)) ?: stop;
	while (stop > at && !is_word_byte(stop[-1]))
		stop--;
	const char *start = stop;
	while (start > at && is_word_byte(start[-1]))
		start--;
	return field_name(start, (size_t)(stop - start));
}

static const char *after_word(const char *text, const char *word)
{
	size_t len = strlen(word);
	for (const char *at = text; (at = strcasestr(at, word)); at++)
		if ((at == text || !is_word_byte(at[-1])) && !is_word_byte(at[len]))
			return at + len;
	return NULL;
}

static const char *table_at(const char *at)
{
	at += strspn(at, " \t\r\n`\"");
	return model_name(at, strcspn(at, " \t\r\n(,;"));
}

/* Gives each column that is written the next bound value, if it has a placeholder. */
static void write_columns(struct engine *e, const struct call *call, size_t first,
			  const char *table, const char *columns, const char *end,
			  const char *values)
{
	const struct value *bound = first + 1 == call->count && call->operands[first].value->count
					    ? call->operands[first].value
					    : NULL;
	for (size_t next = 0, seen = 0; columns < end && seen < MAX_COLUMNS; seen++) {
		const char *item = values ? values : columns, *column = next_column(&columns, end);
		if (values)
			next_column(&values, values + strlen(values));
		const char *quote = item + strspn(item, " \t\r\n");
		if (*quote == '\'') {
			const char *text = name_of_bytes(quote + 1, strcspn(quote + 1, "'"));
			check_named_credential(
				e, column,
				&(struct operand){.value = value_of_text(e->arena, text)},
				call->at);
		}
		if (item + strcspn(item, "?%$:@") >= (values ? values : columns))
			continue;
		const struct value *value =
			!bound ? (first + next < call->count ? call->operands[first + next].value
							     : NULL)
			: next < bound->count ? bound->members[next].value
					      : NULL;
		next++;
		if (value)
			note_write(e, table, column, value, call->at);
	}
}

const struct value *run_statement(struct engine *e, const struct call *call,
				  const struct value *result)
{
	size_t at = 0;
	while (at < call->count && !call->operands[at].value->text)
		at++;
	/* A prepared statement keeps its text for the call that gives the values. */
	const struct value *prepared = call->receiver.value;
	const char *text = at < call->count             ? call->operands[at].value->text
			   : prepared && prepared->text ? prepared->text
							: "";
	size_t first = at < call->count ? at + 1 : 0;
	text += strspn(text, " \t\r\n");
	const char *into = after_word(text, "into"), *set = after_word(text, "set"),
		   *from = after_word(text, "from"), *values = after_word(text, "values");
	const char *open = into ? strchr(into, '(') : NULL;
	if (strncasecmp(text, "insert", 6) == 0 && open && values > open && table_at(into) &&
	    strchr(values, '('))
		write_columns(e, call, first, table_at(into), open + 1, open + strcspn(open, ")"),
			      strchr(values, '(') + 1);
	if (strncasecmp(text, "update", 6) == 0 && set && table_at(text + 6))
		write_columns(e, call, first, table_at(text + 6), set,
			      after_word(set, "where") ?: set + strlen(set), NULL);
	/* Running a prepared query gives the rows that preparing it named. */
	if (prepared && prepared->taints && record_of(prepared->taints->items[0].id) &&
	    !call->count)
		return as_record(e, result, prepared->taints->items[0].id, call->at);
	if (strncasecmp(text, "select", 6) != 0 || !from || !table_at(from)) {
		struct value *statement = value_copy(e->arena, result);
		statement->text = (into || set) && first == call->count && !result->text
					  ? text
					  : result->text;
		return statement;
	}
	const char *password = after_word(from, "password");
	password = password ? password + strspn(password, " `\"=") : "";
	if (*password && strchr("?%$:@'\1", *password))
		note_sought_password(e, table_at(from), call);
	auto_buf struct buf columns = BUF_INIT(KIB);
	buf_add_char(&columns, '=');
	for (const char *cursor = text + 6, *end = from - strlen("from"); cursor < end;)
		buf_printf(&columns, "%s ", next_column(&cursor, end) ?: "?");
	const struct path *id = path_child(record_id(table_at(from)), name_of(buf_text(&columns)));
	/* A cursor keeps the rows, and gives them when it is asked. */
	const struct operand *cursor = &call->receiver;
	if (cursor->value && cursor->form && cursor->form->kind == FORM_NAME &&
	    name_has_word(cursor->form->name, "cursor cur curs c"))
		store_back(e, cursor->form, as_record(e, cursor->value, id, call->at));
	return as_record(e, result, id, call->at);
}
