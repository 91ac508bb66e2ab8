#include "agents/behavior/logic.h"

#include "agents/code/role.h"
#include "agents/job/pattern.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_STATEMENTS 2000
#define MAX_LINE_BYTES 400
#define DECLARATIONS                                                                      \
	"lexical_declaration variable_declaration short_var_declaration var_declaration " \
	"local_variable_declaration let_declaration"
#define FUNCTIONS                                                                              \
	"function_definition function_declaration generator_function_declaration "             \
	"function_expression "                                                                 \
	"generator_function arrow_function method_definition method_declaration func_literal " \
	"function_item constructor_declaration"
#define OPERATIONS "binary_expression binary_operator comparison_operator boolean_operator"
#define STRINGS \
	"string template_string interpreted_string_literal raw_string_literal string_literal"

static const char *const replacements[][2] = {
	{"<", "<="},   {"<=", "<"},       {">", ">="},       {">=", ">"},       {"==", "!="},
	{"!=", "=="},  {"===", "!=="},    {"!==", "==="},    {"&&", "||"},      {"||", "&&"},
	{"and", "or"}, {"or", "and"},     {"+", "-"},        {"-", "+"},        {"*", "/"},
	{"/", "*"},    {"true", "false"}, {"false", "true"}, {"True", "False"}, {"False", "True"},
};

struct reader {
	struct logic *logic;
	const json_t *project;
	const struct change *change;
	const struct syntax *syntax;
	size_t first; /* of this file's statements */
};

static TSNode enclosing(TSNode node, const char *types)
{
	do
		node = ts_node_parent(node);
	while (!ts_node_is_null(node) && !node_is_any(node, types));
	return node;
}

static bool is_statement(TSNode node)
{
	return ts_node_is_named(node) && !node_is(node, "empty_statement") &&
	       (text_ends_with(node_type(node), "_statement") || node_is_any(node, DECLARATIONS));
}

static bool is_incidental(const struct reader *reader, TSNode node)
{
	const char *pattern = json_text(reader->project, "incidental"),
		   *start = node_start(reader->syntax, node);
	auto_free char *text = xmemdup(
		start, MIN_OF(MIN_OF(node_len(node), MAX_LINE_BYTES), strcspn(start, "\r\n")));
	bool is_bare_string = node_is(node, "expression_statement") &&
			      node_is_any(ts_node_named_child(node, 0), STRINGS);
	return is_bare_string || (pattern && pattern_is_in(pattern, text));
}

static TSNode block_of(TSNode statement)
{
	TSNode block = node_field(statement, "consequence");
	return ts_node_is_null(block) ? node_field(statement, "body") : block;
}

static void add_statement(const struct reader *reader, TSNode node)
{
	struct logic *logic = reader->logic;
	TSNode block = block_of(node);
	uint32_t line = node_line(node), end_line = node_end_line(node);
	if (!ts_node_is_null(block) || strstr(node_type(node), "switch") ||
	    strstr(node_type(node), "select"))
		end_line = MAX_OF(line + 1, node_line(block)) - 1;
	if (!change_adds(reader->change, line, end_line) ||
	    (logic->statements.len > reader->first &&
	     logic->statements.items[logic->statements.len - 1].line == line))
		return;
	TSNode function = enclosing(node, FUNCTIONS);
	if (ts_node_is_null(function))
		return;
	auto_free char *symbol = syntax_symbol(reader->syntax, node);
	vec_push(&logic->statements,
		 (struct statement){reader->change, line, end_line, node_line(function),
				    node_end_line(function),
				    arena_format(&logic->arena, "%s", symbol), HITS_UNKNOWN});
}

/* `if a > b: a = b` does the same with `>=`, and so does every such minimum or maximum. */
static bool only_clamps(const struct syntax *syntax, TSNode comparison)
{
	TSNode choice =
		enclosing(comparison, "if_statement ternary_expression conditional_expression");
	TSNode block = node_field(choice, "consequence");
	if (node_is(choice, "conditional_expression") && ts_node_is_null(block))
		block = ts_node_named_child(choice, 0);
	if (ts_node_is_null(block) || node_line(comparison) != node_line(choice))
		return false;
	auto_free char *text = xmemdup(node_start(syntax, block), node_len(block));
	auto_json json_t *matches = pattern_find(
		"\\A[\\s{]*(?:return |\\S+ = )?(-?[\\w.]+)[\\s;}]*\\z", text, strlen(text), 1);
	const char *value = pattern_group(json_array_get(matches, 0), 1);
	value += *value == '-';
	node_each (operand, comparison)
		if (*value && node_text_is(syntax, operand.node, value))
			return true;
	return false;
}

static bool is_worth_mutating(const struct reader *reader, TSNode token)
{
	TSNode parent = ts_node_parent(token);
	if (!ts_node_is_null(enclosing(token, "raise_statement throw_statement")))
		return false;
	if (ts_node_is_named(token))
		return node_is(parent, "return_statement") ||
		       (node_is(parent, "expression_list") &&
			node_is(ts_node_parent(parent), "return_statement"));
	if (!node_is_any(parent, OPERATIONS))
		return false;
	if (node_is_any(token, "+ *"))
		return ts_node_is_null(node_child_of_type(parent, STRINGS));
	return !node_is_any(token, "< <= > >=") || !only_clamps(reader->syntax, parent);
}

static void add_mutant(const struct reader *reader, TSNode token)
{
	struct logic *logic = reader->logic;
	size_t i = 0;
	uint32_t line = node_line(token);
	while (i < COUNT_OF(replacements) &&
	       !node_text_is(reader->syntax, token, replacements[i][0]))
		i++;
	if (i == COUNT_OF(replacements) || logic->statements.len == reader->first ||
	    logic->statements.items[logic->statements.len - 1].end_line < line ||
	    !is_worth_mutating(reader, token))
		return;
	const char *at = node_start(reader->syntax, token),
		   *start = at - ts_node_start_point(token).column;
	const char *rest = at + node_len(token);
	size_t rest_len = strcspn(rest, "\n");
	if ((size_t)(rest - start) + rest_len > MAX_LINE_BYTES)
		return;
	vec_push(&logic->mutants,
		 (struct mutant){logic->statements.len - 1, line, replacements[i][0],
				 replacements[i][1],
				 arena_format(&logic->arena, "%.*s%s%.*s", (int)(at - start), start,
					      replacements[i][1], (int)rest_len, rest)});
}

static bool visit(TSNode node, void *context)
{
	const struct reader *reader = context;
	if (reader->logic->statements.len >= MAX_STATEMENTS ||
	    !change_adds(reader->change, node_line(node), node_end_line(node)))
		return false;
	if (is_statement(node)) {
		if (is_incidental(reader, node))
			return false;
		add_statement(reader, node);
	} else if (!ts_node_child_count(node)) {
		add_mutant(reader, node);
	}
	return true;
}

static void read_statements(struct logic *logic, const json_t *project, const struct change *change,
			    struct source *source)
{
	auto_error struct error unparsed = {0};
	auto_syntax struct syntax *syntax = NULL;
	const struct language *language = source_language(source);
	if (language && syntax_parse(&syntax, language, source_text(source), source_size(source),
				     &unparsed) == 0)
		node_walk(syntax->root, visit,
			  &(struct reader){logic, project, change, syntax, logic->statements.len});
}

void logic_read(struct logic *logic, struct index *index, const json_t *project)
{
	const struct job *job = index->job;
	for (const struct change *change = job->changes; change < job->changes + job->change_count;
	     change++) {
		if (!text_starts_with(change->path, json_text(project, "path")) ||
		    job_ignores(job, change->path))
			continue;
		struct source *source = change->new_file
						? view_find(&index->head, change->path)
						: view_find(&index->base, change->old_path);
		enum file_role role = source ? source_role(source) : FILE_ROLE_AUXILIARY;
		vec_push(role == FILE_ROLE_TEST ? &logic->tests : &logic->code, change);
		if (role != FILE_ROLE_PRODUCTION || !change->new_file)
			continue;
		if (words_match_path(json_text(project, "sources"), change->path))
			read_statements(logic, project, change, source);
		else
			logic->has_other_source |= (change->new_file->flags & FILE_SOURCE) != 0;
	}
}

void logic_release(struct logic *logic)
{
	vec_release(&logic->code);
	vec_release(&logic->tests);
	vec_release(&logic->statements);
	vec_release(&logic->mutants);
	arena_release(&logic->arena);
}
